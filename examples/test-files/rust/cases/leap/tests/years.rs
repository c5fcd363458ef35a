use leap::is_leap;

#[test]
fn common_year() {
    assert_eq!(is_leap(2023), false);
}

#[test]
fn century() {
    assert_eq!(is_leap(1900), false);
}

#[test]
fn leap_year() {
    assert_eq!(is_leap(2024), true);
}
