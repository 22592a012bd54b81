"""download(), which fills the cache of gene sets."""

from ._call import Call


def download(
    *names: str, species: str = "human", release: str | None = None, mirror: str | None = None
) -> None:
    """Gets gene sets and maps of ids, as `permsea download` does, and prints their terms.

    Each name can then be given as `sets`. No other function uses the network.

    Args:
        *names: Such as "hallmark", "reactome" or "go"; or "ids" for only the maps.
        species: "human", "mouse", or for GO and Reactome another.
        release: MSigDB's release.
        mirror: Get https://host/path as mirror/host/path.

    Example:
        >>> permsea.download("hallmark", "go", species="mouse")
    """
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError('download() takes one or more names, as in download("hallmark", "go")')
    call = Call({"species": species, "release": release, "mirror": mirror})
    print(*call.run(lambda: call.job.download(list(names), call.arguments())), sep="\n")
