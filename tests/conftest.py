"""The tests on Slurm mostly wait, so they start first, and the others run beside them."""


def pytest_configure(config):
    # pytest-xdist would start with the files that have the most tests.
    config.option.loadscopereorder = False


def pytest_collection_modifyitems(items):
    waiting = {item.path for item in items if "cluster" in item.fixturenames}
    items.sort(key=lambda item: item.path not in waiting)
