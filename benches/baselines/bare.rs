//! One student's grade from a standalone program. Each line holds four cards, the trump and the expected card.

mod solution;

fn main() {
    let mut score = 0;
    for line in std::fs::read_to_string(std::env::var("CALLS").unwrap() + ".txt").unwrap().lines() {
        let words: Vec<_> = line.split(' ').collect();
        let parse_card = |index: usize| (words[index].to_owned(), words[index + 1].to_owned());
        let cards = [0, 2, 4, 6].map(parse_card);
        score += u32::from(solution::winning_card(&cards, Some(words[8])) == parse_card(9));
    }
    println!("{score}");
}
