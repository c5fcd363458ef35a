// One student's grade from a standalone program. Each line holds four cards, the trump and the expected card.
int score = 0;
foreach (string line in File.ReadLines(Environment.GetEnvironmentVariable("CALLS") + ".txt"))
{
    string[] words = line.Split(' ');
    string[] card = Solution.WinningCard([words[0..2], words[2..4], words[4..6], words[6..8]], words[8]);
    if (card[0] == words[9] && card[1] == words[10]) score++;
}
Console.WriteLine(score);
