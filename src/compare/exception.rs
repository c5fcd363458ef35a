//! Whether an exception is the one that a case expects.

use crate::model::{Exception, ExpectedException, Intent};

pub fn matches_exception(expected: &ExpectedException, language: &str, actual: &Exception, intent: Intent) -> bool {
    let class = expected.classes.get(language).and_then(|class| class.rsplit(['.', ':']).next());
    let matches_class = match (class.filter(|_| !actual.classes.is_empty()), intent) {
        (Some(class), Intent::Intended) => actual.classes.iter().any(|ancestor| ancestor == class),
        (Some(class), Intent::UnintendedClass) => actual.classes[0] == class,
        (_, intent) => intent == Intent::Intended,
    };
    matches_class && expected.message.as_ref().is_none_or(|text| actual.message.contains(text))
}
