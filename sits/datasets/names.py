"""The names of the public corpora, and their checksum lists in resources/datasets/."""

SOURCES = {
    "icsi": ("mrda", "icsi_segments"),
    "icsi75": ("mrda", "icsi_segments"),
    "icsi-all": ("mrda",),
    "debates2008": ("debates",),
    "debates": ("debates",),
    "primaries": ("primaries",),
    "ami": ("ami",),
    "committees": ("committees",),
    "gap": ("gap",),
    "sits2008": ("sits2008",),
}
NAMES = tuple(SOURCES)
