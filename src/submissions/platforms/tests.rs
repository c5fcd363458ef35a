use jiff::civil::datetime;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{blackboard, brightspace, canvas, moodle};

const FILE_PATTERN: &str = r"[a-z0-9é_ ().-]{1,12}\.(py|js|zip)";

#[test]
fn canvas_parses_anonymous_text_entry_and_resubmitted_names() {
    let parse_fields =
        |name| canvas::parse_name(name, None).map(|name| (name.user_id, name.is_late, name.file_id, name.file));
    assert_eq!(parse_fields("anon_aB3xZ_880190_kata.py"), Some(("aB3xZ", false, Some(880190), "kata.py".into())));
    assert_eq!(parse_fields("LATE_anon_aB3xZ_880190_kata.py"), Some(("aB3xZ", true, Some(880190), "kata.py".into())));
    assert_eq!(parse_fields("threestudent_LATE_4103_text.html"), Some(("4103", true, None, "text.html".into())));
    assert_eq!(
        parse_fields("one_4101_880123_16_2_text.html"),
        Some(("4101", false, Some(880123), "16_2_text.html".into()))
    );
    for non_canvas_name in ["student_01.py", "student_1_kata.py", "lab_2026_01_one.py", "4101_880123_kata.py"] {
        assert_eq!(parse_fields(non_canvas_name), None, "{non_canvas_name}");
    }
    assert_eq!(canvas::strip_version_suffix("kata-7.py"), "kata.py");
    assert_eq!(canvas::strip_version_suffix("kata-3f2b8c1e-9a4d-4e6f-8b7a-123456789012.py"), "kata.py");
    assert_eq!(canvas::strip_version_suffix("lab-1-2.py"), "lab-1.py");
    assert_eq!(canvas::strip_version_suffix("problem-16.py"), "problem-16.py");
}

#[test]
fn canvas_numbers_in_group_and_file_names_are_not_ids() {
    for (name, median_file_id) in [
        ("team_1_4101_880123_d.py", None),
        ("team_101_4101_880123_d.py", None),
        ("cs_101_team_1_2_4101_880123_1_d.py", None),
        ("team_1_4101_text.html", None),
        ("team_2026_70001_LATE_4101_880123_d.py", None),
        ("team_2026_70001_4101_880123_d.py", Some(880_000)),
        ("one_4101_880123_20260302_d.py", None),
        ("one_4101_880123_20260302_d.py", Some(880_000)),
    ] {
        assert_eq!(canvas::parse_name(name, median_file_id).unwrap().user_id, "4101", "{name}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn canvas_names_round_trip(
        student in "[a-zéñ]{1,8}(_[a-zö]{1,8}|_[1-9][0-9]?){0,2}", is_late: bool, user in 100..100_000_u32, file_id in 1_000_000..u64::MAX, file in FILE_PATTERN,
    ) {
        let (name, user) = (format!("{student}{}_{user}_{file_id}_{file}", if is_late { "_LATE" } else { "" }), user.to_string());
        prop_assert_eq!(canvas::parse_name(&name, Some(file_id)), Some(canvas::EntryName { student_name: student, is_late, user_id: &user, file_id: Some(file_id), file }));
    }

    #[test]
    fn moodle_names_round_trip(student in "[A-Za-zé' -]{1,20}", participant in "[1-9][0-9]{0,6}", file in FILE_PATTERN) {
        for (suffix, file) in [(String::new(), ""), ("_".to_owned(), ""), (format!("_{file}"), &*file)] {
            let name = format!("{student}_{participant}_assignsubmission_file{suffix}");
            let expected = moodle::EntryName { student_name: &student, id: &participant, kind: "file", file };
            prop_assert_eq!(moodle::parse_name(&name), Some(expected));
        }
    }

    #[test]
    fn blackboard_names_round_trip(
        title_and_login in "(Kata 1|first_attempt|é)_(attempt|[a-z0-9_.]{1,10})",
        (month, day, hour, minute) in (1..=12_i8, 1..=28_i8, 0..24_i8, 0..60_i8),
        file in proptest::option::of(FILE_PATTERN),
    ) {
        let suffix = file.as_ref().map_or(".txt".to_owned(), |file| format!("_{file}"));
        let name = format!("{title_and_login}_attempt_2026-{month:02}-{day:02}-{hour:02}-{minute:02}-09{suffix}");
        let time = datetime(2026, month, day, hour, minute, 9, 0);
        let expected = blackboard::EntryName { title_and_login: &title_and_login, time, file: file.as_deref() };
        prop_assert_eq!(blackboard::parse_name(&name), Some(expected));
    }

    #[test]
    fn brightspace_names_round_trip(
        id in "[0-9]{1,6}-[0-9]{1,6}", student in "[A-Zé][a-z]{1,6}( | - |-)[A-Z][a-z]{1,6}",
        month in 0..12_usize, day in 1..29_i8, hour in 0..24_i8, minute in 0..60_i8, colon in "[:_]?",
    ) {
        let month_name = &"JanFebMarAprMayJunJulAugSepOctNovDec"[month * 3..][..3];
        let time_text = format!("{}{colon}{minute:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" });
        let name = format!("{id} - {student} - {month_name} {day}, 2026 {time_text}");
        let time = datetime(2026, month as i8 + 1, day, hour, minute, 0, 0);
        prop_assert_eq!(brightspace::parse_name(&name), Some(brightspace::EntryName { id: &id, student_name: &student, time, file: "" }));
    }

    #[test]
    fn parsers_return_substrings_of_a_malformed_name(
        name in "(_|LATE|anon|é|7|99999999999999999999999|_attempt_|2026-03-02-14-05-09|_assignsubmission_|1-2 - | - Mar 2, 2026 205 PM|text.html|.txt|\\PC){0,12}",
    ) {
        let ids = [
            canvas::parse_name(&name, None).map(|name| name.user_id),
            moodle::parse_name(&name).map(|name| name.id),
            blackboard::parse_name(&name).map(|name| name.title_and_login),
            brightspace::parse_name(&name).map(|name| name.id),
        ];
        prop_assert!(ids.into_iter().flatten().all(|id| !id.is_empty() && name.contains(id)));
    }
}
