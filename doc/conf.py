# SPDX-License-Identifier: GPL-2.0-only
"""Sphinx settings: sphinx-build doc doc/_build"""

project: str = "fdd-mimo"
html_theme: str = "classic"
html_show_copyright: bool = False
exclude_patterns: list[str] = ["_build"]
highlight_language: str = "cpp"
