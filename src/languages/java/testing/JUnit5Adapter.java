package kata.tests;

import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the classes that its arguments name under JUnit 5. */
public final class JUnit5Adapter implements TestExecutionListener {
    private boolean isLoaded;

    public static void main(String[] classNames) {
        Events.exitAfter(() -> {
            LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                    .configurationParameter("junit.jupiter.extensions.autodetection.enabled", "true")
                    .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
            for (String name : classNames) {
                request.selectors(DiscoverySelectors.selectClass(Events.loadClass(name)));
            }
            LauncherConfig config = LauncherConfig.builder()
                    .enableTestEngineAutoRegistration(false)
                    .enableTestExecutionListenerAutoRegistration(false)
                    .addTestEngines(new JupiterTestEngine())
                    .build();
            LauncherFactory.create(config).execute(request.build(), new JUnit5Adapter());
        });
    }

    private static boolean isReported(TestIdentifier test) {
        return test.isTest() && !Events.FINISHED_IDS.contains(test.getUniqueId());
    }

    /** The engine's own start-up precedes its first class, and is no part of a test's time. */
    private void reportLoaded() {
        if (!isLoaded) {
            isLoaded = true;
            Events.sendEvent("loaded");
        }
    }

    @Override
    public void testPlanExecutionFinished(TestPlan plan) {
        reportLoaded();
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.getParentId().isPresent()) {
            reportLoaded();
        }
        if (!isReported(test)) {
            return;
        }
        String className = "", methodName = "", indices = "";
        for (UniqueId.Segment segment : UniqueId.parse(test.getUniqueId()).getSegments()) {
            String value = segment.getValue();
            if (segment.getType().endsWith("class")) {
                className = value;
            } else if (value.startsWith("#")) {
                indices += (indices.isEmpty() ? "" : ".") + value.substring(1);
            } else {
                methodName = value.split("\\(")[0];
            }
        }
        Events.startTest(test.getUniqueId(), indices.isEmpty() ? methodName : methodName + "[" + indices + "]", className);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (test.isTest() && !isReported(test)) {
            return;
        }
        if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
            Throwable error = result.getThrowable().orElseGet(() -> new AssertionError("the test failed"));
            if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                Events.reportSkip(test.getUniqueId(), error);
            } else {
                Events.reportError(test.getUniqueId(), error);
            }
        }
        if (test.isTest()) {
            Events.endTest(test.getUniqueId());
        }
    }

    /** Parameterized and dynamic tests are known only as they run, so no discovery filter can skip them. */
    public static final class FinishedTestFilter implements ExecutionCondition, InvocationInterceptor {
        @Override
        public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
            boolean isFinished = Events.FINISHED_IDS.contains(context.getUniqueId());
            return isFinished ? ConditionEvaluationResult.disabled("finished") : ConditionEvaluationResult.enabled("pending");
        }

        @Override
        @SuppressWarnings("deprecation")
        public void interceptDynamicTest(Invocation<Void> invocation, ExtensionContext context) throws Throwable {
            if (Events.FINISHED_IDS.contains(context.getUniqueId())) {
                invocation.skip();
            } else {
                invocation.proceed();
            }
        }
    }
}
