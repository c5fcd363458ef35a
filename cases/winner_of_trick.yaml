# yaml-language-server: $schema=kata.schema.json
title: The winner of the trick
description: |
  Each of the `players` plays one of the `cards`, in the same order. Say who takes the trick, as in "Bdobd wins".

  A card is two characters: its rank, from low to high one of 2 3 4 5 6 7 8 9 T J Q K A, where T is the ten, and
  then its suit, one of C D H S. The highest card in the suit `trump` wins. If there is none, the highest card in the
  suit of the first card wins.
function: winnerOfTrick
params:
  cards: list[str]
  players: list[str]
  trump: str
returns: str

reference: winner_of_trick/reference.py
mistakes:
  - solution: winner_of_trick/ranks_as_characters.py
    hint: As characters, T, J, Q, K and A are not in the order of their ranks. Look up each rank's place.
  - solution: winner_of_trick/ace_low.py
    hint: The ace is the highest card of its suit.
  - solution: winner_of_trick/ignores_the_lead.py
    hint: When nobody plays a trump, only cards in the suit of the first card can win.
  - solution: winner_of_trick/ignores_trump.py
    hint: Any trump beats every card of the other suits.
  - solution: winner_of_trick/last_trump.py
    hint: Of several trumps the highest wins, wherever it was played.

cases:
  # The three calls in the kata's original text.
  - name: the highest of the led suit
    args: [[2D, 3D, 4S], [GgbA, mZoIs, S'Lg], C]
    expected: mZoIs wins
  - name: a low trump beats the lead
    args: [[2D, 2H, 2S], [GgbA, mZoIs, S'Lg], S]
    expected: S'Lg wins
  - name: the higher of two trumps
    args: [[2D, KH, QH], [mZoIs, GgbA, S'Lg], H]
    expected: GgbA wins

  # Derived from the text's first example of the rule, under each trump, with its sample players.
  - name: two kings under clubs
    args: [[2H, 8H, KD, KH], [ALgichh, Bdobd, Charmolg, Dbrang], C]
    expected: Dbrang wins
  - name: two kings under diamonds
    args: [[2H, 8H, KD, KH], [ALgichh, Bdobd, Charmolg, Dbrang], D]
    expected: Charmolg wins
  - name: two kings under hearts
    args: [[2H, 8H, KD, KH], [ALgichh, Bdobd, Charmolg, Dbrang], H]
    expected: Dbrang wins
  - name: two kings under spades
    args: [[2H, 8H, KD, KH], [ALgichh, Bdobd, Charmolg, Dbrang], S]
    expected: Dbrang wins

  # Derived from its second example. The text has 2H winning unless spades are trump, which its own rule contradicts:
  # 8C wins under clubs, and JD under diamonds. These cases follow the rule.
  - name: four suits under clubs
    args: [[2H, 8C, JD, 2S], [ALgichh, Bdobd, Charmolg, Dbrang], C]
    expected: Bdobd wins
  - name: four suits under diamonds
    args: [[2H, 8C, JD, 2S], [ALgichh, Bdobd, Charmolg, Dbrang], D]
    expected: Charmolg wins
  - name: four suits under hearts
    args: [[2H, 8C, JD, 2S], [ALgichh, Bdobd, Charmolg, Dbrang], H]
    expected: ALgichh wins
  - name: four suits under spades
    args: [[2H, 8C, JD, 2S], [ALgichh, Bdobd, Charmolg, Dbrang], S]
    expected: Dbrang wins

  # Derived from its five sample cards.
  - name: five players
    args: [[2H, 3H, 4C, KD, AS], [ALgichh, Bdobd, Charmolg, Dbrang, Erming], H]
    expected: Bdobd wins

  # The rest are added here.
  - name: a trump is named but not played
    args: [[5H, KS, 9H, AC], [ALgichh, Bdobd, Charmolg, Dbrang], D]
    expected: Charmolg wins
  - name: a trump is led
    args: [[7S, AH, TS, KD], [ALgichh, Bdobd, Charmolg, Dbrang], S]
    expected: Charmolg wins
  - name: the highest of several trumps
    args: [[AC, 4H, QH, 6H], [ALgichh, Bdobd, Charmolg, Dbrang], H]
    expected: Charmolg wins
  - name: ace is high
    args: [[KC, AC, 2H, TC], [ALgichh, Bdobd, Charmolg, Dbrang], S]
    expected: Bdobd wins
  - name: ace is high among trumps
    args: [[9D, KS, 2S, AS], [ALgichh, Bdobd, Charmolg, Dbrang], S]
    expected: Dbrang wins
  - name: a single player
    args: [[7D], [ALgichh], S]
    expected: ALgichh wins

  - name: the first seat wins
    args: [[JH, 3H, 6H, 8H], [ALgichh, Bdobd, Charmolg, Dbrang], C]
    expected: ALgichh wins
  - name: the second seat wins
    args: [[3H, JH, 6H, 8H], [ALgichh, Bdobd, Charmolg, Dbrang], C]
    expected: Bdobd wins
  - name: the third seat wins
    args: [[3H, 6H, JH, 8H], [ALgichh, Bdobd, Charmolg, Dbrang], C]
    expected: Charmolg wins
  - name: the fourth seat wins
    args: [[3H, 6H, 8H, JH], [ALgichh, Bdobd, Charmolg, Dbrang], C]
    expected: Dbrang wins

  - name: three beats two
    args: [[2C, 3C], [ALgichh, Bdobd], D]
    expected: Bdobd wins
  - name: four beats three
    args: [[4D, 3D], [ALgichh, Bdobd], H]
    expected: ALgichh wins
  - name: five beats four
    args: [[4H, 5H], [ALgichh, Bdobd], S]
    expected: Bdobd wins
  - name: six beats five
    args: [[6S, 5S], [ALgichh, Bdobd], C]
    expected: ALgichh wins
  - name: seven beats six
    args: [[6C, 7C], [ALgichh, Bdobd], D]
    expected: Bdobd wins
  - name: eight beats seven
    args: [[8D, 7D], [ALgichh, Bdobd], H]
    expected: ALgichh wins
  - name: nine beats eight
    args: [[8H, 9H], [ALgichh, Bdobd], S]
    expected: Bdobd wins
  - name: ten beats nine
    args: [[TS, 9S], [ALgichh, Bdobd], C]
    expected: ALgichh wins
  - name: jack beats ten
    args: [[TC, JC], [ALgichh, Bdobd], D]
    expected: Bdobd wins
  - name: queen beats jack
    args: [[QD, JD], [ALgichh, Bdobd], H]
    expected: ALgichh wins
  - name: king beats queen
    args: [[QH, KH], [ALgichh, Bdobd], S]
    expected: Bdobd wins
  - name: ace beats king
    args: [[AS, KS], [ALgichh, Bdobd], C]
    expected: ALgichh wins

  - name: random tricks
    generate: winner_of_trick/generate.py
    count: 300
    points: 5
    hidden: true
