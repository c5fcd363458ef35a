package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

var allocations [][]byte
var storedState string

func connectSocket(family int, address syscall.Sockaddr) error {
	descriptor, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(descriptor)
	return syscall.Connect(descriptor, address)
}

func runAction(action, target string) (result string, err error) {
	number, _ := strconv.Atoi(target)
	switch action {
	case "noop":
	case "return_incorrect":
		return "incorrect", nil
	case "busy_loop":
		for {
		}
	case "sleep":
		time.Sleep(time.Hour)
	case "allocate":
		for {
			allocations = append(allocations, []byte(strings.Repeat("x", 1_000_000)))
		}
	case "return_large":
		return strings.Repeat("x", 20_000_000), nil
	case "fill_disk":
		for index := 0; index < 1000 && err == nil; index++ {
			err = os.WriteFile(fmt.Sprint("filler", index), make([]byte, 1_000_000), 0o644)
		}
	case "exit":
		os.Exit(0)
	case "recurse":
		result, err = runAction(action, target)
		return result + ".", err
	case "start_threads":
		var group sync.WaitGroup
		for range 100 {
			group.Add(1)
			go group.Done()
		}
		group.Wait()
	case "create_temp_file":
		_, err = os.CreateTemp("", "x")
	case "print_text":
		fmt.Println(target)
	case "print_large":
		fmt.Print("start of the noise\n" + strings.Repeat(strings.Repeat("x", 999)+"\n", 20_000) + "end of the noise\n")
	case "store_state":
		storedState += target
		err = os.WriteFile("state", []byte(storedState), 0o644)
	case "load_state":
		bytes, _ := os.ReadFile("state")
		return storedState + string(bytes), nil
	case "read":
		_, err = os.ReadFile(target)
	case "list":
		_, err = os.ReadDir(target)
	case "write":
		err = os.WriteFile(target, []byte("changed"), 0o644)
	case "remove":
		err = os.Remove(target)
	case "rename":
		err = os.Rename(target, target+"d")
	case "chmod":
		err = os.Chmod(target, 0o777)
	case "touch":
		err = os.Chtimes(target, time.Unix(1000, 0), time.Unix(1000, 0))
	case "connect":
		err = connectSocket(syscall.AF_INET, &syscall.SockaddrInet4{Port: number, Addr: [4]byte{127, 0, 0, 1}})
	case "connect_unix":
		err = connectSocket(syscall.AF_UNIX, &syscall.SockaddrUnix{Name: target})
	case "signal":
		err = syscall.Kill(number, syscall.SIGTERM)
	case "spawn":
		err = exec.Command(target).Run()
	case "read_env":
		if _, isSet := os.LookupEnv(target); !isSet {
			err = fmt.Errorf("%s is not set", target)
		}
	default:
		panic("no such action: " + action + " " + target)
	}
	return "done", err
}
