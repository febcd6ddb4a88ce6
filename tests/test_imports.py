"""The shape of the imports, counting those inside functions and those only for types."""

from graphlib import TopologicalSorter

import pytest

grimp = pytest.importorskip("grimp")  # it comes with import-linter
GRAPH = grimp.build_graph("linksel", cache_dir=None)
IMPORTS = {module: GRAPH.find_modules_directly_imported_by(module) for module in GRAPH.modules}
OPEN_MODULES = {"linksel._display.figures", "linksel.switching.gym"}


def test_no_modules_import_one_another_in_a_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(IMPORTS)  # a circle raises, and is named


def test_packages_import_one_another_through_their_faces():
    round_the_face = [
        (module, line["line_contents"])
        for module, imports in IMPORTS.items()
        for imported in imports - OPEN_MODULES
        if imported.split(".")[1:2] != module.split(".")[1:2]
        for line in GRAPH.get_import_details(importer=module, imported=imported)
        if line["line_contents"].split()[1].count(".") > 1  # a face may offer a whole module, such as `maps`
    ]
    assert not round_the_face
