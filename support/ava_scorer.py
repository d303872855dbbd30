"""AVA-ActiveSpeaker's scoring rules, the slow and obvious way, as a check on the export and on `evaluate`."""

import pandas as pd

BOX = ["entity_box_x1", "entity_box_y1", "entity_box_x2", "entity_box_y2"]
COLUMNS = ["video_id", "frame_timestamp", *BOX, "label", "entity_id"]


def score(truth_path, predictions_path, header=False):
    """Average precision, or an AssertionError for predictions that the official script would refuse."""
    tables = []
    for path, columns in ((truth_path, COLUMNS), (predictions_path, [*COLUMNS, "score"])):
        table = pd.read_csv(path, usecols=columns) if header else pd.read_csv(path, header=None, names=columns)
        tables.append(table.assign(key=table.frame_timestamp.map(str) + ":" + table.entity_id))
    truth, predictions = tables
    joined = truth.merge(predictions, on="key", suffixes=("", "_predicted"), validate="1:1")
    assert len(truth) == len(predictions) == len(joined)
    assert set(predictions.label) == {"SPEAKING_AUDIBLE"} and predictions.score.notna().all()
    assert all((joined[corner] - joined[f"{corner}_predicted"]).abs().max() <= 1e-9 for corner in BOX)
    hits = (joined.sort_values("score", ascending=False).label == "SPEAKING_AUDIBLE").tolist()
    precision = [sum(hits[:n]) / n for n in range(1, len(hits) + 1)]
    return sum(max(precision[n:]) for n, hit in enumerate(hits) if hit) / sum(hits)
