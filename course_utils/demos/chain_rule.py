"""Backpropagation through one ReLU unit and its loss, a node or an edge at a time."""

from course_utils.demos.controls import Button, Play, Slider, steps
from course_utils.demos.demo import Demo
from course_utils.plots import graphs
from course_utils.plots.style import BLUE, RED, number

LAYOUT = {
    "w": ("$w$", 0, 2),
    "x": ("$x$", 0, 0.6),
    "b": ("$b$", 1.3, -0.2),
    "m": ("$m = wx$", 1.1, 1),
    "z": ("$z = m + b$", 2.45, 0.6),
    "h": ("$h$ = ReLU($z$)", 4.05, 0.6),
    "(h − 8)²": ("$(h - 8)^2$", 5.7, 0.6),
    "w²": ("$w^2$", 3.2, 2),
    "L": ("$L$ = sum", 6.3, 2),
}
INPUTS, FORWARD, LAST = 3, 6, 17  # then one step to start the backward pass, and one an edge


class ChainRule(Demo):
    alt = "A graph from w, x and b to the loss, halfway through its backward pass."
    pause = 1.5
    controls = (
        Slider("w", "Weight w", steps(-3, 4, 0.5)),
        Slider("x", "Input x", steps(-3, 4, 0.5)),
        Slider("b", "Bias b", steps(-8, 8, 0.5)),
        Slider("done", "Step", range(LAST + 1)),
        Play(),
        Button("back", "Back"),
        Button("forward", "Next"),
    )
    w, x, b, done = 2.0, 3.0, -1.0, 0

    def play(self) -> None:
        self.done %= LAST
        super().play()

    def tick(self) -> None:
        self.done = min(self.done + 1, LAST)
        self.playing = self.done < LAST

    def back(self) -> None:
        self.done, self.playing = max(self.done - 1, 0), False

    def forward(self) -> None:
        self.done, self.playing = min(self.done + 1, LAST), False

    def pose(self) -> None:
        self.done = 12

    def lay_out(self) -> None:
        self.ax = graphs.skeleton(self._graph(), LAYOUT, ax=self.panel(0.1, 0.05, 7.8, 3.1))
        self.ax.text(6.8, -0.25, "values, above", color=BLUE, ha="right", weight="bold")
        self.ax.text(6.8, -0.5, "gradients of L, below", color=RED, ha="right", weight="bold")

    def draw(self) -> str:
        graph = self._graph()
        values = {name: graph[name][0] for name in list(graph)[: INPUTS + self.done]}
        gradients, marked = {}, [list(values)[-1]] if self.done else []
        news = (
            f"Forward: {marked[0]} = {number(values[marked[0]])}"
            if marked
            else "Only the inputs are known. Press Next"
        )
        if self.done > FORWARD:
            gradients["L"], news = 1.0, "Backward: the gradient of L with respect to itself is 1"
        edges = [(node, *edge) for node in list(graph)[::-1] for edge in graph[node][1].items()]
        for node, source, slope in edges[: max(self.done - FORWARD - 1, 0)]:
            share, marked = gradients[node] * slope, [node, source]
            news = f"From {node} to {source}: gradient {number(gradients[node])} "
            news += f"× slope {number(slope)} = {number(share)}"
            if source in gradients:
                news += f", added to the {number(gradients[source])} there"
            gradients[source] = gradients.get(source, 0) + share
        across, up = ([LAYOUT[name][k] for name in marked] for k in (1, 2))
        colour = RED if gradients else BLUE
        self.ax.plot(
            across,
            up,
            "-" if marked[1:] else "o",
            color=colour,
            alpha=0.22,
            lw=24,
            ms=60,
            mew=0,
            solid_capstyle="round",
        )
        graphs.readings(graph, LAYOUT, values, gradients, ax=self.ax)
        return news

    def _graph(self) -> graphs.Graph:
        w, x, b = self.w, self.x, self.b
        z = w * x + b
        h = max(z, 0)
        return {
            "w": (w, {}),
            "x": (x, {}),
            "b": (b, {}),
            "m": (w * x, {"x": w, "w": x}),
            "z": (z, {"b": 1, "m": 1}),
            "h": (h, {"z": float(z > 0)}),
            "(h − 8)²": ((h - 8) ** 2, {"h": 2 * (h - 8)}),
            "w²": (w**2, {"w": 2 * w}),
            "L": ((h - 8) ** 2 + w**2, {"(h − 8)²": 1, "w²": 1}),
        }
