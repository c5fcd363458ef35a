use std::hint::black_box;

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    match arguments[1].as_str() {
        "echo" => println!("{}", std::io::read_to_string(std::io::stdin()).unwrap()),
        "arguments" => println!("{}", arguments[2..].join("\n")),
        "exit" => std::process::exit(arguments[2].parse().unwrap()),
        "read" => _ = std::fs::read(&arguments[2]).unwrap(),
        "busy_loop" => while black_box(true) {},
        "print_forever" => loop {
            println!("{}", "x".repeat(9999));
        },
        "allocate" => loop {
            std::mem::forget(black_box(vec![1u8; 1_000_000]));
        },
        _ => panic!("no such action"),
    }
}
