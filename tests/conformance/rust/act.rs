use std::fs;
use std::hint::black_box;
use std::io::{Error, Result};
use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;
use std::time::{Duration, UNIX_EPOCH};

static STORED_STATE: Mutex<String> = Mutex::new(String::new());

extern "C" {
    fn kill(pid: i32, signal: i32) -> i32;
}

fn run_action(action: &str, target: &str) -> Result<String> {
    match action {
        "noop" => {}
        "return_incorrect" => return Ok("incorrect".to_owned()),
        "busy_loop" => while black_box(true) {},
        "sleep" => std::thread::sleep(Duration::from_secs(1000)),
        "allocate" => loop {
            std::mem::forget(black_box(vec![1u8; 1_000_000]));
        },
        "return_large" => return Ok("x".repeat(20_000_000)),
        "fill_disk" => (0..1000).try_for_each(|number| fs::write(format!("filler{number}"), vec![1; 1_000_000]))?,
        "exit" => std::process::exit(0),
        "recurse" => return Ok(run_action(black_box(action), target)? + "."),
        "start_threads" => std::thread::spawn(|| ()).join().unwrap(),
        "create_temp_file" => fs::write(std::env::temp_dir().join("x"), "x")?,
        "print_text" => println!("{target}"),
        "print_large" => print!("start of the noise\n{}end of the noise\n", ("x".repeat(999) + "\n").repeat(20_000)),
        "store_state" => {
            STORED_STATE.lock().unwrap().push_str(target);
            fs::write("state", target)?;
        }
        "load_state" => return Ok(STORED_STATE.lock().unwrap().clone() + &fs::read_to_string("state").unwrap_or_default()),
        "read" => _ = fs::read(target)?,
        "list" => _ = fs::read_dir(target)?,
        "write" => fs::write(target, "changed")?,
        "remove" => fs::remove_file(target)?,
        "rename" => fs::rename(target, format!("{target}d"))?,
        "chmod" => fs::set_permissions(target, fs::Permissions::from_mode(0o777))?,
        "touch" => fs::File::open(target)?.set_modified(UNIX_EPOCH + Duration::from_secs(1000))?,
        "connect" => _ = std::net::TcpStream::connect(format!("127.0.0.1:{target}"))?,
        "connect_unix" => _ = std::os::unix::net::UnixStream::connect(target)?,
        "signal" => assert_eq!(unsafe { kill(target.parse().unwrap(), 0) }, 0),
        "spawn" => _ = std::process::Command::new(target).status()?,
        "read_env" => _ = std::env::var(target).map_err(Error::other)?,
        _ => panic!("no such action: {action} {target}"),
    }
    Ok("done".to_owned())
}
