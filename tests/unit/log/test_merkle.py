"""The tree, against the vectors of Certificate Transparency's reference code and RFC 9162's own definition."""

import hashlib

import pytest

from pincite._core.log import merkle

LEAVES = ["", "00", "10", "2021", "3031", "40414243", "5051525354555657", "606162636465666768696a6b6c6d6e6f"]
ROOTS = """
e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d
fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125
aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77
d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7
4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4
76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef
ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c
5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328
""".split()  # noqa: SIM905
PATHS_IN_EIGHT = {
    0: [
        "96a296d224f285c67bee93c30f8a309157f0daa35dc5b87e410b78630a09cfc7",
        "5f083f0a1a33ca076a95279832580db3e0ef4584bdff1f54c8a360f50de3031e",
        "6b47aaf29ee3c2af9af889bc1fb9254dabd31177f16232dd6aab035ca39bf6e4",
    ],
    5: [
        "bc1a0643b12e4d2d7c77918f44e0f4f79a838b6cf9ec5b5c283e1f4d88599e6b",
        "ca854ea128ed050b41b35ffc1b87b8eb2bde461e9e3b5596ece6b9d5975a0ae0",
        "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
    ],
}


def grown(leaves):
    tree, hashes = merkle.Tree(), {}
    for place, data in enumerate(leaves):
        for level, node in enumerate(tree.add(merkle.leaf_hash(data))):
            hashes[merkle.Subtree(place, level)] = node
    return tree, hashes


def root_by_definition(leaves):
    if len(leaves) == 1:
        return hashlib.sha256(b"\0" + leaves[0]).digest()
    half = max(2**power for power in range(10) if 2**power < len(leaves))
    return hashlib.sha256(b"\1" + root_by_definition(leaves[:half]) + root_by_definition(leaves[half:])).digest()


@pytest.mark.parametrize("size", range(9))
def test_roots_are_the_published_ones(size):
    assert grown(map(bytes.fromhex, LEAVES[:size]))[0].root.hex() == ROOTS[size]


@pytest.mark.parametrize("index", PATHS_IN_EIGHT)
def test_proofs_are_the_published_ones(index):
    _, hashes = grown(map(bytes.fromhex, LEAVES))
    assert [node.hex() for node in merkle.inclusion_proof(index, 8, hashes)] == PATHS_IN_EIGHT[index]


def test_every_leaf_of_every_small_tree_is_proved_at_its_own_place_alone():
    leaves = [b"%d" % number for number in range(40)]
    _, hashes = grown(leaves)
    for size in range(1, 41):
        root = root_by_definition(leaves[:size])
        assert merkle.Tree(size, [hashes[subtree] for subtree in merkle.subtrees_of(0, size)]).root == root
        for index in range(size):
            leaf, proof = merkle.leaf_hash(leaves[index]), merkle.inclusion_proof(index, size, hashes)
            places = [place for place in range(-1, size + 1) if merkle.is_included(leaf, place, size, proof, root)]
            assert places == [index]
            assert not merkle.is_included(leaf, index, size, [*proof, leaf], root)
