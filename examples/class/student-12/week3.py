# A sample: counts the ace as the lowest card, as student-02 and student-11 do, and skips the second kata.
VALUES = {"ace": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7}
VALUES.update({"eight": 8, "nine": 9, "ten": 10, "jack": 11, "queen": 12, "king": 13})


def winning_card(cards, trump=None):
    def value(card):
        rank, suit = card
        if suit == trump:
            return 100 + VALUES[rank]
        return VALUES[rank] if suit == cards[0][1] else 0

    return max(cards, key=value)
