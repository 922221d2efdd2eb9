"""Write one LFR graph and its truth with NetworKit: lfr.py SHARE_ACROSS SEED EDGES TRUTH.

The settings are those of Lancichinetti and Fortunato (2009) for 5,000 nodes with big communities.
"""

import sys

import networkit


def main() -> None:
    share, seed, edges, truth = float(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4]
    networkit.setNumberOfThreads(1)  # so that the seed decides the graph
    networkit.setSeed(seed, False)
    generator = networkit.generators.LFRGenerator(5000)
    generator.generatePowerlawDegreeSequence(20, 50, -2)
    generator.generatePowerlawCommunitySizeSequence(20, 100, -1)
    generator.setMu(share)
    graph = generator.generate()
    groups = generator.getPartition()
    with open(edges, "w", encoding="ascii") as lines:
        lines.writelines(f"{a}\t{b}\n" for a, b in graph.iterEdges())
    with open(truth, "w", encoding="ascii") as lines:
        lines.writelines("\t".join(map(str, groups.getMembers(group))) + "\n" for group in groups.getSubsetIds())


if __name__ == "__main__":
    main()
