"""A mock of the RST Discourse Treebank's folders."""

RAW = "The old mill (built of flint) will reopen in May. \n\na) Flour will be sold, and b) tours will run! \n"
EDUS = "The old mill\n(built of flint)\nwill reopen in May.\na) Flour will be sold,\nand b) tours will run!\n"


def write_treebank(root, cases):
    tree = (cases / "treebank_style.dis").read_text().replace("<P>", "")
    mills = {"TRAINING": ["wsj_0600.out", "wsj_0601.out", "wsj_0604.out", "file1"], "TEST": ["wsj_0602.out"]}
    for split, names in mills.items():
        for name in names:
            (folder := root / split).mkdir(parents=True, exist_ok=True)
            for suffix, text in ("", RAW), (".edus", EDUS), (".dis", tree):
                (folder / (name + suffix)).write_text(text.replace("mill", f"mill {name[-5:]}"))
            (folder / f"{name}.rst").mkdir()
            (folder / f"{name}.rst" / "lisp.name").write_text("step")
    return root
