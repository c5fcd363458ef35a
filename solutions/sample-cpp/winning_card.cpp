#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

using Card = std::pair<std::string, std::string>;

const std::vector<std::string> RANKS = {"two",  "three", "four", "five",  "six",  "seven", "eight",
                                        "nine", "ten",   "jack", "queen", "king", "ace"};

Card winning_card(const std::vector<Card>& cards, const std::optional<std::string>& trump = std::nullopt) {
    auto rank = [](const Card& card) { return std::find(RANKS.begin(), RANKS.end(), card.first); };
    Card best = cards.front();
    for (const Card& card : cards) {
        if (card.second == best.second ? rank(card) > rank(best) : card.second == trump) best = card;
    }
    return best;
}
