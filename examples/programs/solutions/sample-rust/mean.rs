fn main() {
    let input = std::io::read_to_string(std::io::stdin()).expect("the input is text");
    let numbers: Vec<f64> = input.split_whitespace().map(|word| word.parse().expect("a number")).collect();
    if numbers.is_empty() {
        println!("no numbers");
        std::process::exit(1);
    }
    println!("count: {}\nmean: {:.2}", numbers.len(), numbers.iter().sum::<f64>() / numbers.len() as f64);
}
