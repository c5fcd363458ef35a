#include <string>
#include <vector>

std::string winner_of_trick(const std::vector<std::string>& cards, const std::vector<std::string>& players, char trump) {
    const std::string ranks = "23456789TJQKA";
    std::size_t best = 0;
    for (std::size_t seat = 1; seat < cards.size(); ++seat) {
        bool is_higher = ranks.find(cards[seat][0]) > ranks.find(cards[best][0]);
        if (cards[seat][1] == cards[best][1] ? is_higher : cards[seat][1] == trump) best = seat;
    }
    return players[best] + " wins";
}
