//! Infers from a suite's explicit cases the types of its target, and the channels that its other cases check.

use crate::model::{Action, Channel, Expectation, Step, Target, Type};
use crate::suite::definition::{Case, CaseBody, Suite};
use crate::suite::steps::collect_symbols;

const MAX_SAMPLES: usize = 1000;

pub fn infer_from_cases(suite: &mut Suite) {
    suite.symbols = collect_symbols(suite.cases.iter().filter_map(Case::as_explicit).take(MAX_SAMPLES)).into();
    infer_signature(suite);
    infer_reference_channels(suite);
}

fn infer_signature(suite: &mut Suite) {
    let calls = suite.list_explicit_steps().filter_map(|step| match &step.action {
        Action::Call(arguments) => Some((arguments, &step.expectations)),
        _ => None,
    });
    let calls: Vec<_> = calls.take(MAX_SAMPLES).collect();
    let argument_counts = calls.iter().map(|(arguments, _)| arguments.len());
    let list_untyped_parameters =
        || (1..=argument_counts.clone().max().unwrap_or(0)).map(|number| (format!("arg{number}"), Type::Any)).collect();
    let mut parameters: Vec<_> = suite.params.clone().unwrap_or_else(list_untyped_parameters);
    for (index, (_, parameter_type)) in parameters.iter_mut().enumerate().filter(|(_, (_, ty))| *ty == Type::Any) {
        *parameter_type = Type::infer_from_values(
            &calls.iter().filter_map(|(arguments, _)| arguments.get(index)).collect::<Vec<_>>(),
        );
    }
    let results =
        calls.iter().flat_map(|(_, expectations)| *expectations).filter_map(|expectation| match expectation {
            Expectation::Return(value) => Some(value),
            _ => None,
        });
    let return_type = if suite.return_type == Type::Any {
        Type::infer_from_values(&results.collect::<Vec<_>>())
    } else {
        suite.return_type.clone()
    };
    let required_count = argument_counts.min().unwrap_or(parameters.len());
    if let Target::Function(signature) = &mut suite.target {
        (signature.parameters, signature.required_parameter_count, signature.return_type) =
            (parameters, required_count, return_type);
    }
}

/// A call or run that takes its expectations from the reference is checked on the same channels as explicit ones.
fn infer_reference_channels(suite: &mut Suite) {
    let is_call_or_run = |step: &Step| matches!(step.action, Action::Call(_) | Action::Run(_));
    let mut channels = Vec::new();
    let expectations =
        suite.list_explicit_steps().filter(|step| is_call_or_run(step)).flat_map(|step| &step.expectations);
    // What a reference prints on standard error is diagnostic, and the files that it writes may differ by case.
    for channel in expectations.filter_map(Expectation::get_channel).filter(|channel| *channel != Channel::Stderr) {
        let channel = if channel.get_file_path().is_some() { Channel::WrittenFiles } else { channel };
        if !channels.contains(&channel) && channels.len() < MAX_SAMPLES {
            channels.push(channel);
        }
    }
    let is_program = suite.target.is_program();
    // A program's checker judges its output.
    channels.retain(|channel| !is_program || *channel != Channel::Return);
    if !is_program && channels.iter().all(|channel| *channel == Channel::Return) {
        return;
    }
    let is_return_checked = is_program || channels.contains(&Channel::Return) || suite.return_type != Type::Any;
    for case in &mut suite.cases {
        let reference_channels = match &mut case.body {
            CaseBody::Explicit(scenario) if is_call_or_run(&scenario.steps[0]) => {
                &mut scenario.steps[0].reference_channels
            }
            CaseBody::Generated(generated_case) => &mut generated_case.reference_channels,
            _ => continue,
        };
        if !reference_channels.is_empty() && reference_channels.iter().all(|channel| channel.get_file_path().is_none())
        {
            reference_channels.retain(|_| is_return_checked);
            let added_channels: Vec<_> =
                channels.iter().filter(|channel| !reference_channels.contains(channel)).cloned().collect();
            reference_channels.extend(added_channels);
        }
    }
}
