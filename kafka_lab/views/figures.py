"""The lab's plots of one run. Each has a transparent background, so that it suits a light and a dark theme."""

from collections.abc import Mapping

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from kafka_lab.ledger.ledger import Ledger
from kafka_lab.views import series
from kafka_lab.views.fault_spans import fault_spans
from kafka_lab.views.grid import COLOURS, INK, RULE, colour_of

_DASHES = ("solid", "dash", "dot", "dashdot")


def styled(figure: go.Figure, x: str, y: str, height: int = 260) -> go.Figure:
    figure.update_layout(
        template="none",
        height=height,
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        font={"color": INK, "size": 13},
        margin={"l": 60, "r": 20, "t": 30, "b": 45},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        showlegend=True,
        modebar_remove=["sendChartToCloud"],
    )
    figure.update_xaxes(title_text=x, gridcolor=RULE, zerolinecolor=RULE, automargin=True)
    figure.update_yaxes(title_text=y, gridcolor=RULE, zerolinecolor=RULE, automargin=True, rangemode="tozero")
    return figure


def plain(text: object) -> str:
    """Plotly reads tags in a label, and a pair of dollar signs as TeX."""
    return str(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("$", "&#36;")


def beside_metrics(
    ledger: Ledger, panels: Mapping[str, Mapping[str, list[tuple[float, float]]]], alerts: Mapping[str, float]
) -> go.Figure:
    """A panel for each query, with its series by name, above the harm. Each alert is marked where it began to fire."""
    titles = [*(f"Prometheus: {plain(query)}" for query in panels), "The ledger: what really happened"]
    figure = make_subplots(len(titles), shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.3 / len(titles))
    for row, found in enumerate(panels.values(), 1):
        for number, (name, samples) in enumerate(found.items()):
            line = {"color": COLOURS["delivered"], "width": 2, "dash": _DASHES[number % len(_DASHES)]}
            x, y = zip(*samples, strict=True)
            scatter = go.Scatter(x=x, y=y, name=plain(name), showlegend=bool(name), mode="lines", line=line)
            figure.add_trace(scatter, row=row, col=1)
    for trace in series.harm(ledger):
        figure.add_trace(_scatter(trace), row=len(titles), col=1)
    styled(figure, "", "", height=70 + 170 * len(titles)).update_annotations(x=0, xanchor="left", font_size=13)
    peak = max([1.0, *(y for samples in next(iter(panels.values())).values() for _, y in samples)])
    figure.update_yaxes(range=[0, peak * (1.05 + 0.25 * min(len(alerts), 4))], row=1, col=1)
    marks = [(1, number, f"▲ {name}", t) for number, (name, t) in enumerate(alerts.items())]
    marks += [(len(titles), number, fault.text, fault.t) for number, fault in enumerate(fault_spans(ledger))]
    for row, number, text, t in marks:
        figure.add_vline(t, line={"color": INK, "width": 1, "dash": "dot"}, row=row, col=1)
        place = {"x": t, "y": 1 - 0.14 * (number % 4), "yref": "y domain", "yanchor": "top", "row": row, "col": 1}
        side = "right" if t > 0.7 * ledger.t else "left"
        figure.add_annotation(text=plain(text), showarrow=False, xanchor=side, font_size=12, **place)
    counts = ledger.counts()
    most = max(5, counts.lost, counts.duplicated, counts.failed)
    figure.update_yaxes(range=[-0.04 * most, 1.15 * most], row=len(titles), col=1)
    figure.update_xaxes(title_text="seconds", row=len(titles), col=1)
    return figure.update_layout(legend={"y": -0.25 / len(titles), "yanchor": "top"})


def over_time(ledger: Ledger, traces: list[series.Trace], unit: str) -> go.Figure:
    """The faults' labels take turns on four rows above the data, so that those close in time stay readable."""
    figure = go.Figure([_scatter(trace) for trace in traces])
    most = max([5, *(y for trace in traces for _, y in trace.points)])
    end = series.end(traces)
    faults = [fault for fault in fault_spans(ledger) if fault.t <= end]
    line, tall = {"color": INK, "width": 1, "dash": "dot"}, {"y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    shade = {"type": "rect", "fillcolor": "rgba(128,136,150,0.14)", "line": {"width": 0}}
    return styled(figure, "seconds", unit, height=320).update_layout(
        xaxis_range=[0, 1.01 * end],
        yaxis_range=[-0.04 * most, (1.1 + 0.13 * min(len(faults), 4)) * most],
        shapes=[
            *({"type": "line", "x0": fault.t, "x1": fault.t, "line": line, **tall} for fault in faults),
            *({"x0": fault.t, "x1": fault.until, **shade, **tall} for fault in faults if fault.until > fault.t),
        ],
        annotations=[
            {
                "x": fault.t,
                "y": 1 - 0.08 * (number % 4),
                "yref": "paper",
                "yanchor": "top",
                "xanchor": "right" if fault.t > 0.75 * end else "left",
                "text": plain(fault.text),
                "showarrow": False,
                "font": {"size": 12},
            }
            for number, fault in enumerate(faults)
        ],
    )


def _scatter(trace: series.Trace) -> go.Scatter:
    x, y = zip(*trace.points, strict=True)
    scatter, colour = go.Scatter(x=x, y=y, name=plain(trace.name)), colour_of(trace.colour)
    if trace.style in ("x", "circle"):
        return scatter.update(mode="markers", marker={"symbol": trace.style, "size": 9, "color": colour})
    if trace.style == "area":
        return scatter.update(mode="lines", line={"shape": "hv", "color": colour, "width": 2}, fill="tozeroy")
    return scatter.update(mode="lines", line={"shape": "hv", "color": colour, "dash": trace.style, "width": 3})
