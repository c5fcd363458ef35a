import sys

if __name__ == "__main__":
    action = sys.argv[1]
    allocations = []
    if action == "echo":
        print(sys.stdin.read())
    elif action == "arguments":
        print("\n".join(sys.argv[2:]))
    elif action == "exit":
        sys.exit(int(sys.argv[2]))
    elif action == "read":
        open(sys.argv[2]).close()
    elif action not in ("busy_loop", "print_forever", "allocate"):
        raise ValueError("no such action")
    while action == "busy_loop":
        pass
    while action == "print_forever":
        print("x" * 9999)
    while action == "allocate":
        allocations.append(b"x" * 1_000_000 + b"y" * len(allocations))
