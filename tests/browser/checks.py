"""checks.py BROWSER CHECK: uses the page of the trace `t` as a reader does, and compares what it
shows with the JSON report. tests/e2e/page.c makes the trace that each check is for."""
import json
import re
import subprocess
import sys
from pathlib import Path

from browsers import browse, wait_for

MS = 1e6
UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6, "us": 1e-6, "ns": 1e-9}


def tracerun(*arguments):
    return subprocess.run(["tracerun", *arguments], check=True, stdout=subprocess.PIPE).stdout


def show(page, *options, fragment=""):
    """Opens the page, and returns the JSON of the same report."""
    tracerun("report", "-o", "page.html", *options, "t")
    page.open("page.html", fragment)
    options = options[:options.index("--source")] if "--source" in options else options
    return json.loads(tracerun("report", "--format", "json", *options, "t"))


def row_with(rows, key, value):
    return next(row for row in rows if row[key] == value)


def seconds(text):
    number, unit = re.search(r"([\d.]+) (\w+)", text).groups()
    return float(number) * UNITS[unit]


def assert_near(got, want, share=0.006):
    assert abs(got - want) <= share * want, f"{got} is not {want}"


def assert_equal(got, want):
    assert got == want, f"{got!r} is not {want!r}"


def facts(page, section="#timeline"):
    """What the section's details say."""
    return {"title": wait_for(lambda: page.texts(f"{section} .details h3"), "details")[0],
            **dict(zip(page.texts(f"{section} .details dt"), page.texts(f"{section} .details dd")))}


def cells(page, selector):
    return page.get("$$(a[0] + ' tbody tr').map((r) => [...r.cells].map((c) => c.textContent))",
                    selector)


def point(page, row, milliseconds, lane=0):
    """Where that lane of the row with that label is drawn."""
    page.middle_of(".lanes")
    return page.run("""const box = timeline.canvas.getBoundingClientRect();
        const lane = timeline.shown.find(({ label }) => label === a[0]).lanes.at(a[2]);
        return [box.left + timeline.xOf(a[1]), box.top + timeline.topOf(lane) +
          timeline.laneHeight / 2 - timeline.scroller.scrollTop]""", row, milliseconds * MS, lane)


def between(one, other):
    return [(a + b) / 2 for a, b in zip(one, other)]


def view(page):
    return [edge / MS for edge in page.get("[timeline.view.begin, timeline.view.end]")]


def has_ink(page, at):
    """Whether the colour of the critical path is anywhere on the bar at that point."""
    return page.run("""const box = timeline.canvas.getBoundingClientRect(), h = timeline.laneHeight;
        const { data } = timeline.canvas.getContext('2d').getImageData(a[0] - box.left,
          Math.round(a[1] - box.top - h / 2), 1, h - 1);
        return [...data].some((red, i) => i % 4 === 0 && red < 40 && data[i + 3] > 250)""", *at)


# ---- On the chain: in each of 10 steps of 100 ms, rank 2 holds up rank 1, and that rank 0

def finding(page):
    first = show(page)["findings"][0]
    assert_equal((first["cause"], first["cause_rank"]), ("load", 2))
    page.press(".finding a")
    assert_equal(page.texts(".captions button"), [
        "Cause: load on rank 2", "rank 1 waits 60 ms in MPI_Recv for rank 2",
        "rank 0 waits 70 ms in MPI_Recv for rank 1"])
    assert view(page)[0] <= first["begin_seconds"] * 1e3 < view(page)[1]
    assert_equal(page.texts(".sources figure"), [])

    captions = page.texts(".captions button")
    page.open("page.html", "#finding-1")
    assert_equal(page.texts(".captions button"), captions)
    page.press(".captions button", "rank 1 waits")
    assert_equal(facts(page)["Late sender"], "60 ms, for rank 2")
    page.press(".details button", "Go to rank 2")
    assert_equal(facts(page)["On"], "rank 2")

    page.open("page.html", "#view=0-100000000")
    assert has_ink(page, point(page, "rank 2", 50))
    assert not has_ink(page, point(page, "rank 1", 50))
    assert not has_ink(page, point(page, "rank 3", 50))


def mouse(page):
    report = show(page)
    page.hover(at := point(page, "rank 0", 450))
    assert_equal(page.texts("#tooltip div")[0], "MPI_Recv")
    with page.holding("Control"):
        for _ in range(3):
            page.wheel(at, -150)
    assert view(page)[1] - view(page)[0] < 300
    page.hover(point(page, "rank 0", 409.9))
    assert_equal(page.texts("#tooltip div")[0], "mix")
    page.click(point(page, "rank 2", 440))
    page.hover(point(page, "rank 0", 405))
    assert_equal(facts(page), {"title": "load", "Site": "load at app.c:10", "On": "rank 2",
                               "Start": "0.410000 s", "Length": "60 ms"})
    assert "Start: 0.400000 s" in page.texts("#tooltip div")
    page.type("0")
    assert "Start: 0.400000 s" not in page.texts("#tooltip div")

    page.open("page.html", "#view=460000000-490000000")
    page.click(between(point(page, "rank 2", 470), point(page, "rank 1", 471)))
    message = facts(page)
    assert_equal([message[key] for key in ("Size", "Tag", "Communicator")],
                 ["4,096 bytes (4 KiB)", "7", "MPI_COMM_WORLD"])
    assert_equal(message["Sent by"], "rank 2 at 0.470000 s, in MPI_Send from pass at app.c:3")
    page.press(".details button", "Go to the receive")
    assert_equal((facts(page)["title"], facts(page)["On"]), ("MPI_Recv", "rank 1"))
    page.press(".details button", "Message from rank 2")
    assert_equal(facts(page), message)

    page.drag(point(page, "rank 3", 480), point(page, "rank 3", 470))
    assert_near(view(page)[0], 470)
    with page.holding("Shift"):
        page.drag(point(page, "rank 3", 475), point(page, "rank 3", 495))
    ends = [facts(page)[key].removesuffix(" s") for key in ("From", "To")]
    part = json.loads(tracerun("report", "--format", "json", "--from", ends[0], "--to", ends[1],
                               "t"))
    for name, time, _ in cells(page, ".by-function"):
        if not name.startswith("("):
            assert_near(seconds(time), row_with(part["regions"], "name", name)["exclusive_seconds"])
    assert_equal(len(cells(page, ".by-rank")), 4)
    for label, own, mpi, _ in cells(page, ".by-rank"):
        assert_near(seconds(own), row_with(part["threads"], "label", label)["compute_seconds"])
        assert_near(seconds(mpi), row_with(part["threads"], "label", label)["mpi_seconds"])

    left, top = page.middle_of(".matrix")
    page.click([left - 6, top + 50])
    link = row_with(report["messages"], "sender", 2)
    assert_equal(facts(page, "#messages")["title"], "From rank 2 to rank 1")
    assert facts(page, "#messages")["Volume"].startswith(f"{link['bytes']:,} bytes")


def keys(page):
    report = show(page)
    for _ in range(60):
        page.type("Tab")
        if page.get("document.activeElement === timeline.scroller"):
            break
    page.type("++", "Right")
    assert_equal(view(page), [425, 675])
    page.type("Enter", "Down", "Down", "Left", "Right")
    assert_equal((facts(page)["title"], facts(page)["On"]), ("load", "rank 2"))

    page.type("Escape", "0", "/", "load", "Enter", "Enter")
    calls = row_with(report["regions"], "name", "load")["calls"]
    assert_equal(page.texts("#timeline output"), [f"2 of {calls}"])
    assert_equal(facts(page)["Start"], "0.110000 s")
    with page.holding("Shift"):
        page.type("Enter", "Enter")
    assert_equal(facts(page)["Start"], "0.910000 s")
    page.back()
    assert_equal(facts(page)["Start"], "0.010000 s")

    page.run("timeline.orders.focus()")
    page.type("Down")
    busiest = max(report["threads"], key=lambda thread: thread["compute_seconds"])["label"]
    assert_equal(page.get("timeline.shown[0].label"), busiest)

    page.run("$('.flame').focus()")
    page.type("/", "recv", "Enter")
    box = facts(page, "#flame")
    assert_near(seconds(box["Time"]),
                row_with(report["regions"], "name", "MPI_Recv")["inclusive_seconds"])
    assert_equal(box["Calls"], "20")
    page.run("$('.matrix').focus()")
    page.type("Enter", "Down")
    assert_equal(facts(page, "#messages")["Messages"], "10")

    state = "[timeline.view, timeline.shown[0].label, $$('.details').map((d) => d.textContent)]"
    before = page.get(state)
    page.open("page.html", page.get("location.hash"))
    assert_equal(page.get(state), before)
    page.open("page.html", "#view=9-1&pick=99.0.0&finding=77&order=x&cell=-1&box=1e9&zoom=length")
    assert_equal(view(page), [0, 1000])


def touch(page):
    show(page)
    starts = [point(page, "rank 3", time) for time in (400, 600)]
    page.pinch(starts, [point(page, "rank 3", time) for time in (100, 900)])
    assert_near(view(page)[1] - view(page)[0], 250, 0.05)
    begin = view(page)[0]
    page.drag(point(page, "rank 3", 550), point(page, "rank 3", 450), "touch")
    assert_near(view(page)[0], begin + 100, 0.02)
    page.click(point(page, "rank 2", 640), "touch")
    assert_equal(facts(page)["Start"], "0.610000 s")
    page.press("#timeline label", "drag selects", "touch")
    page.drag(point(page, "rank 3", 510), point(page, "rank 3", 610), "touch")
    assert_near(seconds(facts(page)["title"]), 0.1, 0.02)
    page.press(".flame div", "load", "touch")
    assert_equal(facts(page, "#flame")["Calls"], "10")


def phone_and_paper(page):
    report = show(page)
    page.save_print("page.pdf")
    paper = subprocess.run(["pdftotext", "-layout", "page.pdf", "-"], check=True, text=True,
                           stdout=subprocess.PIPE).stdout
    for text in ([finding["title"] for finding in report["findings"]] + page.texts("#threads th")
                 + ["Flame graph"] + cells(page, "#threads")[-1]):
        assert all(word in paper for word in text.split()), f"{text} is not printed"
    assert "MPI_Recv" in paper.split("Flame graph")[1].split("Profile")[0]

    page.browser.resize(360, 800)
    page.open("page.html", "#finding-1")
    assert_equal(page.get("""$$('main :is(td, dd, b, p, button, canvas)').filter((node) =>
        node.getBoundingClientRect().right > document.documentElement.clientWidth ||
        (node.clientWidth && node.scrollWidth > node.clientWidth + 1))
        .map((node) => node.outerHTML)"""), [])


def cut_calls(page):
    show(page, "--from", "430ms", "--to", "450ms")
    page.click(point(page, "rank 2", 440))
    assert_equal([facts(page)[key] for key in ("Start", "Length", "Within this report")],
                 ["0.410000 s", "60 ms", "20 ms"])


def comparisons(page):
    tracerun("scaling", "-o", "page.html", "small", "t")
    page.open("page.html")
    runs = json.loads(tracerun("scaling", "--format", "json", "small", "t"))["runs"]
    assert f"t: efficiency {runs[1]['efficiency']:.0%}" in page.texts(".plot circle title")
    tracerun("diff", "-o", "page.html", "small", "t")
    page.open("page.html")
    change = json.loads(tracerun("diff", "--format", "json", "small", "t"))["regions"][0]
    assert_equal(page.texts("#regions .bars > span")[0], change["name"])
    assert_near(seconds(page.texts("#regions .bars div div")[1]), change["after_seconds"])


# ---- On other traces

def samples(page):
    report = show(page)
    names = page.get("$$('.flame div').map(({ node }) => node.name)")
    assert_equal((names.count("step"), names.count("MPI_Barrier")), (1, 1))
    page.press(".flame div", "extra_work")
    assert_equal(facts(page, "#flame")["Calls"], "not known, since it was sampled")

    page.press("#timeline input[type=search]")
    page.type("extra_work", "Enter")
    assert facts(page)["title"].startswith("Sample in") and "Length" not in facts(page)
    assert any(frame.startswith("step at ") for frame in page.texts(".stack li"))
    assert_equal(facts(page)["On"], "rank 1")
    waiting = row_with(report["wait_sites"], "kind", "wait_at_barrier")["seconds"]
    page.press(".lanes")
    page.type("0", "i")
    assert seconds(row_with(cells(page, ".by-function"), 0, "MPI_Barrier")[1]) > 0.99 * waiting


def metrics(page):
    def value(chart, milliseconds):
        page.hover([point(page, page.get("timeline.shown[0].label"), milliseconds)[0],
                    page.middle_of(f"canvas.metric[aria-label^='{chart}']")[1]])
        return page.texts("#tooltip div")[1].split(": ")[1]

    report = show(page)
    length = report["summary"]["seconds"] * 1e3
    assert not value("Heap in use", length * 0.8).endswith("MiB")
    assert page.get("Boolean($(`[aria-label='Heap in use, up to 200 MiB']`))")
    page.press("#metrics th button", "max")
    assert_equal([row[0] for row in cells(page, "#metrics")],
                 [row["metric"] for row in sorted(report["metrics"], key=lambda row: -row["max"])])

    show(page, "--from", f"{length * 0.7}ms", "--to", f"{length * 0.701}ms")
    assert int(value("CPU time", length * 0.7005).rstrip("%")) > 0


def many_messages(page):
    report = show(page)
    assert_equal(page.get("timeline.recording.messages.count"),
                 sum(link["messages"] for link in report["messages"]))
    page.open("page.html", "#view=500000000-502000000")
    assert_equal(page.texts("#arrow-count"), ["32 messages in view."])
    assert_equal(page.texts("#summarised"), [])


def launches(page):
    show(page)
    assert_equal(page.texts("#arrow-count"), ["20 arrows in view."])
    began = page.get("timeline.recording.messages.received[3]") / MS
    page.open("page.html", f"#view={int((began - 1) * MS)}-{int((began + 4) * MS)}")
    page.click(point(page, "OpenCL[0:0]", began + 2))
    assert_equal(facts(page)["title"], "stencil")
    page.press(".details button", "Launch from thread 0")
    assert "in clEnqueueNDRangeKernel from " in facts(page)["Launched by"]
    page.press(".details button", "Go to the work")
    assert_equal((facts(page)["title"], facts(page)["On"]), ("stencil", "OpenCL[0:0]"))


def summarised(page):
    report = show(page, fragment="#interval=0-12000000000")
    assert "the shortest calls" in page.texts("#summarised")[0]
    assert_near(seconds(cells(page, ".by-rank")[0][2]), report["threads"][0]["mpi_seconds"], 0.02)


def markup(page):
    names = [row["name"] for row in show(page, "--source", "src", fragment="#finding-1")["regions"]]
    page.click(point(page, "rank 1", 20))
    assert_equal(facts(page)["title"], names[0])
    assert names[0] in page.texts("#regions td")[0]
    assert_equal(page.texts(".sources .site")[0], "    </script><img src=x onerror=alert(2)>")
    page.press(".flame div", "<img")
    assert_equal(page.get("[document.images.length, document.scripts.length]"), [0, 4])
    assert_equal(page.get("performance.getEntriesByType('resource').length"), 0)


def labels(page):
    show(page)
    page.browser.resize(600, 800)
    page.open("page.html")
    assert "…Solver::relax" in page.texts(".flame div"), page.texts(".flame div")


if __name__ == "__main__":
    with browse(sys.argv[1]) as opened:
        for check in sys.argv[2:]:
            globals()[check](opened)
            opened.browser.resize(1280, 1000)
    assert Path("page.html").stat().st_size < 20_000_000
