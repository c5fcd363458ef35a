const RANKS: [&str; 13] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"];

pub fn winning_card<'a>(cards: &[(&'a str, &'a str)], trump: Option<&str>) -> (&'a str, &'a str) {
    let strength = |(rank, suit): &&(&str, &str)| {
        (Some(*suit) == trump, *suit == cards[0].1, RANKS.iter().position(|known| known == rank))
    };
    *cards.iter().max_by_key(strength).expect("a trick has cards")
}
