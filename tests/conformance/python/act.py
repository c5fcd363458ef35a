import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

stored_state = []


def run_action(action, target):
    if action == "return_incorrect":
        return "incorrect"
    elif action == "busy_loop":
        while True:
            pass
    elif action == "sleep":
        time.sleep(1000)
    elif action == "allocate":
        allocations = []
        while True:
            allocations.append(b"x" * 1_000_000 + b"y" * len(allocations))
    elif action == "return_large":
        return "x" * 20_000_000
    elif action == "fill_disk":
        for number in range(1000):
            Path(f"filler{number}").write_bytes(b"x" * 1_000_000)
    elif action == "exit":
        sys.exit(0)
    elif action == "recurse":
        return run_action(action, target) + "."
    elif action == "start_threads":
        with ThreadPoolExecutor(4) as pool:
            assert sum(pool.map(abs, range(4))) == 6
    elif action == "create_temp_file":
        with tempfile.NamedTemporaryFile() as file:
            file.write(b"x")
    elif action == "print_text":
        print(target)
    elif action == "print_large":
        print("start of the noise")
        for _ in range(20_000):
            print("x" * 999)
        print("end of the noise")
    elif action == "store_state":
        stored_state.append(target)
        Path("state").write_text(target)
    elif action == "load_state":
        return str(stored_state) + (Path("state").read_text() if Path("state").exists() else "")
    elif action == "read":
        Path(target).read_bytes()
    elif action == "list":
        os.listdir(target)
    elif action == "write":
        Path(target).write_text("changed")
    elif action == "remove":
        os.remove(target)
    elif action == "rename":
        os.rename(target, target + "d")
    elif action == "chmod":
        os.chmod(target, 0o777)
    elif action == "touch":
        os.utime(target, (1000, 1000))
    elif action == "connect":
        socket.create_connection(("127.0.0.1", int(target))).close()
    elif action == "connect_unix":
        socket.socket(socket.AF_UNIX).connect(target)
    elif action == "signal":
        os.kill(int(target), signal.SIGCONT)
    elif action == "spawn":
        subprocess.run([target], check=True)
    elif action == "read_env":
        print(os.environ[target])
    elif action != "noop":
        raise ValueError(f"no such action: {action} {target}")
    return "done"
