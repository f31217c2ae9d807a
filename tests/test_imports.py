import grimp


def test_no_file_imports_one_that_imports_it_back():
    """Imports inside functions count too, and so do circles of more than two files."""
    graph = grimp.build_graph("p2p_selbu", cache_dir=None)
    imports = [
        (one, other) for one in graph.modules for other in graph.find_modules_directly_imported_by(one)
    ]
    assert ("p2p_selbu.cli", "p2p_selbu.cli.program") in imports  # which stands inside a function
    assert [(one, other) for one, other in imports if graph.chain_exists(importer=other, imported=one)] == []
