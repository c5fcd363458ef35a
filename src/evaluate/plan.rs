//! One suite, with the batches that are made once, when first needed, for the whole class.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::course_index::CourseIndex;
use crate::execute::ExecutionContext;
use crate::model::{Scenario, Visibility};
use crate::oracle::{Helpers, OracleError, PlannedBatch, Planner, generate_scenarios};
use crate::suite::{CaseBody, GeneratedCase, Suite};

/// How many scenarios one process of a generator makes. It is fixed, so that they do not depend on `--jobs`.
const MAX_PARTITION_SCENARIOS: usize = 4096;

type Batches = Vec<Arc<PlannedBatch>>;
type Stages = Arc<[Stage]>;
type StagesSlot = Arc<OnceLock<Stages>>;

pub struct TestPlan {
    pub helpers: Helpers,
    pub course_index: Arc<CourseIndex>,
    /// By the index of the case.
    partitions_by_case: HashMap<usize, GeneratedPartitions>,
    /// By selection of cases.
    stages_by_selection: Mutex<HashMap<Arc<[usize]>, StagesSlot>>,
}

/// A generated case's batches, in partitions that the threads that need them generate cooperatively.
struct GeneratedPartitions {
    partitions: Vec<OnceLock<Result<Batches, Arc<OracleError>>>>,
    claimed_count: AtomicUsize,
}

/// Adjacent written scenarios with the same visibility and time limit, or one case of any other kind.
pub struct Stage {
    pub visibility: Visibility,
    pub first_case_index: usize,
    /// Those of the written scenarios.
    pub batches: Option<Batches>,
}

impl TestPlan {
    pub fn new(helpers: Helpers, course_index: Arc<CourseIndex>) -> Self {
        let create_partitions = |case: &GeneratedCase| GeneratedPartitions {
            partitions: (0..case.scenario_count.div_ceil(MAX_PARTITION_SCENARIOS)).map(|_| OnceLock::new()).collect(),
            claimed_count: AtomicUsize::new(0),
        };
        let cases = helpers.suite.cases.iter().enumerate();
        let partitions_by_case =
            cases.filter_map(|(index, case)| Some((index, create_partitions(case.as_generated()?)))).collect();
        Self { helpers, course_index, partitions_by_case, stages_by_selection: Mutex::default() }
    }

    pub fn suite(&self) -> &Suite {
        &self.helpers.suite
    }

    pub fn list_case_indices(&self) -> Arc<[usize]> {
        (0..self.suite().cases.len()).collect()
    }

    /// The cases that run scenarios, written or generated.
    pub fn list_scenario_case_indices(&self) -> Arc<[usize]> {
        let cases = self.suite().cases.iter().enumerate();
        let cases = cases.filter(|(_, case)| matches!(case.body, CaseBody::Explicit(_) | CaseBody::Generated(_)));
        cases.map(|(index, _)| index).collect()
    }

    /// The stages for `case_indices`. Visible cases come first, so that their output cannot contain hidden data.
    pub fn get_stages(&self, context: &ExecutionContext, case_indices: &Arc<[usize]>) -> Stages {
        let slot = Arc::clone(self.stages_by_selection.lock().unwrap().entry(Arc::clone(case_indices)).or_default());
        Arc::clone(slot.get_or_init(|| self.plan_stages(context, case_indices)))
    }

    fn plan_stages(&self, context: &ExecutionContext, cases: &[usize]) -> Stages {
        let mut cases: Vec<_> = cases.iter().map(|index| (*index, &self.suite().cases[*index])).collect();
        cases.sort_by_key(|(_, case)| case.is_hidden);
        let mut planner = Planner::new(context, &self.helpers);
        let case_groups = cases.chunk_by(|(_, a), (_, b)| {
            (a.is_hidden, a.time_limit) == (b.is_hidden, b.time_limit) && a.as_explicit().and(b.as_explicit()).is_some()
        });
        let plan_group = |case_group: &[(usize, &crate::suite::Case)]| {
            let scenarios: Vec<_> =
                case_group.iter().filter_map(|(index, case)| Some((*index, case.as_explicit()?))).collect();
            let batches =
                (!scenarios.is_empty()).then(|| planner.plan_scenarios(&scenarios).into_iter().map(Arc::new).collect());
            Stage { visibility: case_group[0].1.get_visibility(), first_case_index: case_group[0].0, batches }
        };
        case_groups.map(plan_group).collect()
    }

    pub fn get_generated_batches(
        &self,
        context: &ExecutionContext,
        case_index: usize,
        case: &GeneratedCase,
    ) -> Result<Vec<&Arc<PlannedBatch>>, Arc<OracleError>> {
        let GeneratedPartitions { partitions, claimed_count } = &self.partitions_by_case[&case_index];
        let get_partition = |partition_index: usize| {
            partitions[partition_index]
                .get_or_init(|| self.generate_partition(context, case_index, case, partition_index))
        };
        let unclaimed_indices = std::iter::repeat_with(|| claimed_count.fetch_add(1, Relaxed))
            .take_while(|partition_index| *partition_index < partitions.len());
        let _ = { unclaimed_indices }.find(|partition_index| get_partition(*partition_index).is_err());
        let partitions =
            (0..partitions.len()).map(|partition_index| get_partition(partition_index).as_ref().map_err(Arc::clone));
        Ok(partitions.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    fn generate_partition(
        &self,
        context: &ExecutionContext,
        index: usize,
        case: &GeneratedCase,
        partition_index: usize,
    ) -> Result<Batches, Arc<OracleError>> {
        let (mut planner, mut batches) = (Planner::new(context, &self.helpers), Vec::new());
        let mut plan_chunk = |chunk: Vec<Scenario>| {
            let scenarios: Vec<_> = chunk.iter().map(|scenario| (index, scenario)).collect();
            batches.extend(planner.plan_scenarios(&scenarios).into_iter().map(Arc::new));
        };
        let (mut chunk, mut chunk_size) = (Vec::new(), 0);
        // Partitions are of equal size, so that none is too small to show which functions return a value.
        let partition_count = case.scenario_count.div_ceil(MAX_PARTITION_SCENARIOS);
        let get_start = |index: usize| index * case.scenario_count / partition_count;
        let indices = get_start(partition_index)..get_start(partition_index + 1);
        generate_scenarios(context, &self.helpers, case, indices, &mut |scenario| {
            chunk_size += scenario.measure_size();
            chunk.push(scenario);
            if chunk.len() == Planner::MAX_CHUNK_SCENARIOS || chunk_size > Scenario::MAX_CHUNK_SIZE {
                plan_chunk(std::mem::take(&mut chunk));
                chunk_size = 0;
            }
        })?;
        plan_chunk(chunk);
        Ok(batches)
    }
}
