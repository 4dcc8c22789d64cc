from embryome.launcher.digest import CodeDigests

SOURCES = {
    "embryome.step": "import embryome.tables, embryome.store.tokens\n"
    "from embryome.science.tokens import rank\ndef run():\n    return rank()",
    "embryome.science.tokens": "def rank():\n    from embryome.science import order\n    return 1",
    "embryome.science.order": "import embryome.step\nLIMIT = 5",
    "embryome.tables": "SEPARATOR = 1",
    "embryome.store.tokens": "NAME = 1",
    "embryome.unused": "LIMIT = 5",
}


def digest(**changes):
    edited = {f"embryome.{name.replace('_', '.')}": text for name, text in changes.items()}
    return CodeDigests((SOURCES | edited).get).of("embryome.step")


def test_comments_docstrings_layout_and_unused_modules_do_not_count():
    reworded = '"""Orders."""\nimport embryome.step  # why\n\nLIMIT = (\n  5\n)'
    assert digest(science_order=reworded, unused="LIMIT = 6") == digest()


def test_code_counts_however_deep_it_is_imported():
    assert digest(science_order="import embryome.step\nLIMIT = 6") != digest()


def test_plumbing_does_not_count():
    assert digest(tables="SEPARATOR = 2", store_tokens="NAME = 2") == digest()
