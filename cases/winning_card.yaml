# yaml-language-server: $schema=kata.schema.json
title: The card that wins the trick
description: |
  Four players each play one card to a trick. `cards` lists them in the order played, each as (rank, suit), and
  `trump` is the trump suit, or nothing when there is none. Return the card that takes the trick.

  The highest trump wins. If no trump was played, the highest card in the suit of the first card wins. Cards of the
  other suits never do.

  From low to high, the ranks are two, three, four, five, six, seven, eight, nine, ten, jack, queen, king and ace.
  The suits are clubs, diamonds, hearts and spades.
function: winning_card
params:
  cards: list[tuple[str, str]]
  trump: str | None
returns: tuple[str, str]

reference: winning_card/reference.py
mistakes:
  - solution: winning_card/unplayed_trump_takes_highest.py
    hint: When nobody plays a trump, only cards in the suit of the first card can win.
  - solution: winning_card/unplayed_trump_takes_first.py
    hint: When nobody plays a trump, a later card in the suit of the first card can still beat it.
  - solution: winning_card/unplayed_trump_fails.py
    hint: A trump suit can be named without anyone playing it. The suit of the first card then decides.
  - solution: winning_card/ace_low.py
    hint: The ace is the highest card of its suit.
  - solution: winning_card/alphabetical_ranks.py
    hint: Ranks are words, so comparing them directly puts them in alphabetical order. Look up each one's place.
  - solution: winning_card/first_trump.py
    hint: Of several trumps the highest wins, wherever it was played.

cases:
  # The three examples in the kata's original text.
  - name: a higher card of another suit loses
    args: [[[three, spades], [ace, diamonds], [jack, spades], [eight, spades]], null]
    expected: [jack, spades]
  - name: a lone trump beats three aces
    args: [[[ace, diamonds], [ace, hearts], [ace, spades], [two, clubs]], clubs]
    expected: [two, clubs]
  - name: nobody follows the lead
    args: [[[two, clubs], [ace, diamonds], [ace, hearts], [ace, spades]], null]
    expected: [two, clubs]

  # The rest are added here. Those three let most wrong solutions through.
  - name: a trump is named but not played
    args: [[[five, hearts], [king, spades], [nine, hearts], [ace, clubs]], diamonds]
    expected: [nine, hearts]
  - name: an unplayed trump leaves the lead winning
    args: [[[queen, clubs], [ace, hearts], [four, clubs], [king, spades]], diamonds]
    expected: [queen, clubs]
  - name: a trump is led
    args: [[[seven, spades], [ace, hearts], [ten, spades], [king, diamonds]], spades]
    expected: [ten, spades]
  - name: the highest of several trumps
    args: [[[ace, clubs], [four, hearts], [queen, hearts], [six, hearts]], hearts]
    expected: [queen, hearts]
  - name: ace is high
    args: [[[king, clubs], [ace, clubs], [two, hearts], [ten, clubs]], null]
    expected: [ace, clubs]
  - name: ace is high among trumps
    args: [[[nine, diamonds], [king, spades], [two, spades], [ace, spades]], spades]
    expected: [ace, spades]
  - name: trump is left out
    args: [[[four, diamonds], [king, clubs], [ten, diamonds], [six, diamonds]]]
    expected: [ten, diamonds]
    hint: The parameter `trump` needs a default, for calls that give only the cards.

  - name: the first seat wins
    args: [[[jack, hearts], [three, hearts], [six, hearts], [eight, hearts]], null]
    expected: [jack, hearts]
  - name: the second seat wins
    args: [[[three, hearts], [jack, hearts], [six, hearts], [eight, hearts]], null]
    expected: [jack, hearts]
  - name: the third seat wins
    args: [[[three, hearts], [six, hearts], [jack, hearts], [eight, hearts]], null]
    expected: [jack, hearts]
  - name: the fourth seat wins
    args: [[[three, hearts], [six, hearts], [eight, hearts], [jack, hearts]], null]
    expected: [jack, hearts]

  - name: three beats two
    args: [[[two, clubs], [two, diamonds], [three, clubs], [two, hearts]], null]
    expected: [three, clubs]
  - name: four beats three
    args: [[[four, diamonds], [two, hearts], [three, diamonds], [two, spades]], null]
    expected: [four, diamonds]
  - name: five beats four
    args: [[[four, hearts], [two, spades], [five, hearts], [two, clubs]], null]
    expected: [five, hearts]
  - name: six beats five
    args: [[[six, spades], [two, clubs], [five, spades], [two, diamonds]], null]
    expected: [six, spades]
  - name: seven beats six
    args: [[[six, clubs], [two, diamonds], [seven, clubs], [two, hearts]], null]
    expected: [seven, clubs]
  - name: eight beats seven
    args: [[[eight, diamonds], [two, hearts], [seven, diamonds], [two, spades]], null]
    expected: [eight, diamonds]
  - name: nine beats eight
    args: [[[eight, hearts], [two, spades], [nine, hearts], [two, clubs]], null]
    expected: [nine, hearts]
  - name: ten beats nine
    args: [[[ten, spades], [two, clubs], [nine, spades], [two, diamonds]], null]
    expected: [ten, spades]
  - name: jack beats ten
    args: [[[ten, clubs], [two, diamonds], [jack, clubs], [two, hearts]], null]
    expected: [jack, clubs]
  - name: queen beats jack
    args: [[[queen, diamonds], [two, hearts], [jack, diamonds], [two, spades]], null]
    expected: [queen, diamonds]
  - name: king beats queen
    args: [[[queen, hearts], [two, spades], [king, hearts], [two, clubs]], null]
    expected: [king, hearts]
  - name: ace beats king
    args: [[[ace, spades], [two, clubs], [king, spades], [two, diamonds]], null]
    expected: [ace, spades]

  - name: random tricks
    generate: winning_card/generate.py
    count: 300
    points: 5
    hidden: true
