// One student's grade from a standalone program. Each line holds four cards, the trump and the expected card.
package main

import (
	"fmt"
	"os"
	"strings"
)

func main() {
	text, _ := os.ReadFile(os.Getenv("CALLS") + ".txt")
	score := 0
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		words := strings.Split(line, " ")
		cards := [][2]string{[2]string(words), [2]string(words[2:]), [2]string(words[4:]), [2]string(words[6:])}
		if winningCard(cards, &words[8]) == [2]string(words[9:]) {
			score++
		}
	}
	fmt.Println(score)
}
