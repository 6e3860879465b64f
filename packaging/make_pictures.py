"""Record the README's animation and the manual's screenshots from the real window, on the synthetic sample."""

import os
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, QPoint, QStandardPaths, Qt, QTimer
from PySide6.QtTest import QTest

ROOT = Path(__file__).resolve().parent.parent
FRAME_MS = 80


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Waiter:
    def waitUntil(self, condition, timeout):
        while not condition():
            pause(5)


def borderline_row(fit):
    """One with flip points to show."""
    from stepmeans.analysis.results.explanation import explain

    return next(row for row in fit.rows.tolist() if 1.2 < explain(fit, row).margin < 1.5)


def record(driver):
    from stepmeans.views.panels.features.feature_list import FeatureList

    frames = []

    def film(count):
        for _ in range(count):
            pause(FRAME_MS // 2)  # Taking the picture uses about the other half.
            frames.append(ImageQt.fromqpixmap(driver.window.grab()).convert("RGB"))

    document, playback = driver.document, driver.playback
    driver.workbench.opening.open_sample()
    driver.settle()
    document.edit(
        document.recipe.but(start=document.recipe.start.but(kind="random-rows"), restarts=1, seed=3), "the start"
    )
    driver.settle()
    for step in (*range(min(7, playback.last)), playback.last):
        playback.go(step)
        film(8)
    document.select(borderline_row(document.fit))
    film(8)

    slider = driver.find(FeatureList).rows["annual_km"].slider
    places = [
        QPoint(round(7 + (slider.width() - 14) * (1 + tick / 28) / 4), slider.height() // 2) for tick in range(0, 22, 3)
    ]
    document.rest.setInterval(10**6)
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=places[0])
    for place in places:
        QTest.mouseMove(slider, place)
        film(3)
    film(10)
    still = frames[-1]
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=places[-1])
    document.rest.start(0)
    film(22)
    return still, frames


def choose_k(driver):
    """As in the tutorial."""
    driver.ask_nothing()
    driver.workbench.opening.open_sample()
    driver.settle()
    tab = driver.section("Validate", "k")
    return ImageQt.fromqpixmap(tab.grab()).convert("RGB")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.path.insert(0, str(ROOT))
    from stepmeans.views.shell.application import make_application
    from tests.driver import Driver

    application = make_application()
    QStandardPaths.setTestModeEnabled(True)
    with tempfile.TemporaryDirectory() as folder:
        window = Driver(Waiter(), Path(folder))
        screenshot, animation = record(window)
        choose_k(window).save(ROOT / "docs" / "choose-k.png", optimize=True)
        window.close()
    screenshot.save(ROOT / "docs" / "window.png", optimize=True)
    # One palette for all frames makes the file several times smaller, where lossy compression would leave ghosts.
    palette = screenshot.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=4)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in animation)
    options = {"duration": FRAME_MS, "lossless": True, "minimize_size": True}
    first.save(ROOT / "docs" / "stepping.webp", save_all=True, append_images=rest, **options)
