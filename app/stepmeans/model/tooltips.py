"""Tooltips, for widgets and item models alike."""

import html


def tip(text: str) -> str:
    """For a tooltip, in which Qt would otherwise read users' text as markup."""
    space = "pre-wrap" if max(map(len, text.split("\n"))) > 60 else "pre"
    return f"<div style='white-space: {space}'>{html.escape(text)}</div>" if text else ""
