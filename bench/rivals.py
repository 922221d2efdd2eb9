"""Run one rival on one plain edge list: rivals.py TOOL EDGES OUT THREADS [K].

Prints the seconds of the load and of the fit as JSON, without the start-up of Python and of the imports,
and writes the communities to OUT, one a line. Each tool uses its fastest loader. The loaders ncol, graphml and gml
fit nothing. All others read EDGES.numbered, whose nodes are the line numbers of EDGES.ids, from 0.
"""

import json
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class Rival(NamedTuple):
    load: Callable[[], Any]
    fit: Callable[[Any], Any]
    labels: Callable[[Any, Any], Iterable[tuple[int, int]]]  # of each node that has a link


def igraph_rival(tool: str, edges: str) -> Rival:
    import igraph

    def load() -> Any:
        if tool == "ncol":
            return igraph.Graph.Read_Ncol(edges, directed=False)
        if tool in ("graphml", "gml"):
            return igraph.Graph.Read(edges, format=tool)
        return igraph.Graph.Read_Edgelist(edges, directed=False)

    def fit(graph: Any) -> Any:
        if tool == "leiden":
            return graph.community_leiden(objective_function="modularity", n_iterations=2).membership
        if tool == "cpm":
            return graph.community_leiden(objective_function="CPM", resolution=0.1, n_iterations=2).membership
        return graph.community_infomap(trials=1).membership if tool == "infomap" else []

    def labels(graph: Any, found: Any) -> Iterable[tuple[int, int]]:
        return ((node, label) for (node, label), degree in zip(enumerate(found), graph.degree()) if degree)

    return Rival(load, fit, labels)


def networkit_rival(tool: str, edges: str, threads: int) -> Rival:
    import networkit

    networkit.setNumberOfThreads(threads)

    def load() -> Any:
        return networkit.graphio.SNAPGraphReader(directed=False, remapNodes=False).read(edges)

    def fit(graph: Any) -> Any:
        if tool == "plm":
            return networkit.community.PLM(graph, refine=True).run().getPartition()
        graph.indexEdges()
        return networkit.sparsification.TriangleEdgeScore(graph).run()

    def labels(graph: Any, found: Any) -> Iterable[tuple[int, int]]:
        return ((node, found[node]) for node in graph.iterNodes() if tool == "plm" and graph.degree(node))

    return Rival(load, fit, labels)


def graph_tool_rival(edges: str, threads: int, k: int) -> Rival:
    import graph_tool
    import graph_tool.all  # its inference cannot be imported before its drawing
    import numpy

    graph_tool.openmp_set_num_threads(threads)
    graph_tool.seed_rng(1)
    numpy.random.seed(1)

    def load() -> Any:
        graph = graph_tool.Graph(directed=False)
        graph.vp.id = graph.add_edge_list(numpy.loadtxt(edges, dtype=numpy.int64), hashed=True, hash_type="int64_t")
        return graph

    def fit(graph: Any) -> Any:
        return graph_tool.inference.minimize_blockmodel_dl(graph, multilevel_mcmc_args={"B_min": k, "B_max": k})

    return Rival(load, fit, lambda graph, found: zip(graph.vp.id.a.tolist(), found.get_blocks().a.tolist()))


def main() -> None:
    tool, edges, out, threads = sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4])
    random.seed(1)
    ids_file, edges = edges + ".ids", edges + {"ncol": "", "graphml": ".graphml", "gml": ".gml"}.get(tool, ".numbered")
    if tool in ("plm", "triangles"):
        rival = networkit_rival(tool, edges, threads)
    elif tool == "graph-tool":
        rival = graph_tool_rival(edges, threads, int(sys.argv[5]))
    else:
        rival = igraph_rival(tool, edges)
    began, began_cpu = time.perf_counter(), time.process_time()
    graph = rival.load()
    loaded, loaded_cpu = time.perf_counter(), time.process_time()
    found = rival.fit(graph)
    done, done_cpu = time.perf_counter(), time.process_time()
    with open("/proc/self/status", encoding="ascii") as status:  # the peak so far, before the output is built
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    with open(ids_file, encoding="utf-8") as names:
        ids = names.read().splitlines()
    communities: dict[int, list[str]] = defaultdict(list)
    for node, label in rival.labels(graph, found):
        communities[label].append(ids[node])
    with open(out, "w", encoding="utf-8") as lines:
        lines.writelines("\t".join(members) + "\n" for members in communities.values())
    figures = {"Wall": done - began, "CPU": done_cpu - began_cpu, "FitWall": done - loaded, "FitCPU": done_cpu - loaded_cpu}
    print(json.dumps(figures | {"Peak": peak << 10}))


if __name__ == "__main__":
    main()
