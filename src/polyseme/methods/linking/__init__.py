"""Ties a corpus to an inventory's senses, for `linked` and CNN-VMSSG. Start at `link_inventory` in `link.py`.

It builds on `entries.py` (forms and phrases), `tag_counts.py` (sense frequencies) and `glosses.py`.
`anchors.py` predicts a sense's contexts from its gloss and relations.
"""
