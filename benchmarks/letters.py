"""Run the paper's experiment on GRID's spoken letters: ``python benchmarks/letters.py``.

Video and sound are real; the radar is simulated. The manifest that it writes also works with
``radarspeech paper-experiment``.
"""

import grid

import radarspeech as rs
from radarspeech.evaluation.experiment import figures_by_item
from radarspeech.io.tables import write_table

LETTERS = set("abcdeiou")  # those that the paper used
COLUMNS = ["F0 error, %", *(f"F{k} error, %" for k in range(1, 5))]

manifest = grid.WORK / "letters.csv"
write_table(
    manifest,
    ["radar", "video", "speaker", "item", "start_s", "end_s"],
    (
        [str(take.radar), str(take.video), "s1", word.upper(), start, end]
        for take in grid.takes("train")
        for start, end, word in grid.words()[take.name]
        if word in LETTERS
    ),
)

for method in ("paper", "default"):
    evaluation = rs.paper_experiment(rs.find_takes(manifest), method=method, cache=grid.WORK / "features")
    overall = evaluation.figures()
    print(f"\n| {method} | Takes | Voiced, s | F0 | F1 | F2 | F3 | F4 |\n" + "|---" * 8 + "|")
    for item, row in figures_by_item(evaluation).items():
        print(
            f"| {item} | {row['takes']} | {row['voiced, s']:.2f} |",
            *(f"{row[name]:.1f} |" for name in COLUMNS),
        )
    print(f"| All | {len(evaluation.scores)} | |", *(f"{overall[name]:.1f} |" for name in COLUMNS))
    print("| A constant guess | | | |", *(f"{overall[f'F{k} constant guess, %']:.1f} |" for k in range(1, 5)))
