"""speed.py BROWSER open|pan PAGE: prints the milliseconds until the page is drawn, or those of a
frame while it pans at the zoom where that is slowest."""
import sys

from browsers import browse

PAN = """const start = performance.now(), frames = 60;
    for (let frame = 0; frame < frames; frame++) {
      timeline.pan((timeline.view.end - timeline.view.begin) / (frame < frames / 2 ? 200 : -200));
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / frames"""

with browse(sys.argv[1]) as page:
    page.open(sys.argv[3], "#timeline")
    page.settle()
    opened = page.get("performance.now()")
    frames = [page.run(f"timeline.reset(); timeline.zoom({zoom}); {PAN}")
              for zoom in (0.8, 0.1, 0.01) if sys.argv[2] == "pan"]
    print(max(frames, default=opened))
