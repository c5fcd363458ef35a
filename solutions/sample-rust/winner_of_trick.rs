pub fn winner_of_trick(cards: &[&str], players: &[&str], trump: char) -> String {
    let strength = |card: &str| (card.ends_with(trump), card[1..] == cards[0][1..], "23456789TJQKA".find(&card[..1]));
    let seat = (0..cards.len()).max_by_key(|seat| strength(cards[*seat])).expect("a trick has cards");
    format!("{} wins", players[seat])
}
