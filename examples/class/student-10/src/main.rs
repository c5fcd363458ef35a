// A sample: takes the first trump of several, and ignores trumps in the other kata.
const RANKS: [&str; 13] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"];

fn winning_card(cards: Vec<(String, String)>, trump: Option<String>) -> (String, String) {
    if let Some(card) = cards.iter().find(|card| Some(&card.1) == trump.as_ref()) {
        return card.clone();
    }
    let followers = cards.iter().filter(|card| card.1 == cards[0].1);
    followers.max_by_key(|card| RANKS.iter().position(|rank| *rank == card.0)).unwrap().clone()
}

fn winner_of_trick(cards: &Vec<String>, players: &[String], _trump: &str) -> String {
    let followers = (0..cards.len()).filter(|seat| cards[*seat][1..] == cards[0][1..]);
    let seat = followers.max_by_key(|seat| "23456789TJQKA".find(&cards[*seat][..1])).unwrap();
    format!("{} wins", players[seat])
}

fn main() {
    println!("{:?}", winning_card(vec![("two".into(), "clubs".into())], None));
}
