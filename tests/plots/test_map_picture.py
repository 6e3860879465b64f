from numpy.testing import assert_array_equal

from stepmeans.analysis.fit.frame import make_frame
from stepmeans.analysis.fit.projection import make_projection
from stepmeans.plots.maps.map_picture import Viewport, make_picture
from tests.tables import fit_of, random_table


def test_a_picture_does_not_depend_on_the_one_before():
    fit = fit_of(random_table(0, n=20_000), k=6, restarts=1)
    projection, whole, zoomed = make_projection(fit), Viewport((90, 60), 1.0), Viewport((90, 60), 1.0, (0, 1, 0, 1))
    frame = picture = None
    for step, viewport in (0, whole), (1, whole), (2, whole), (3, whole), (3, zoomed), (2, whole), (-1, whole):
        frame = make_frame(fit, step, previous=frame)
        picture = make_picture(frame, projection, viewport, picture)
        fresh = make_picture(make_frame(fit, step), projection, viewport)
        assert picture.frame is frame
        assert_array_equal(picture.image, fresh.image)
        assert_array_equal(picture.marked_image, fresh.marked_image)


def test_a_redraw_amid_opening_does_not_bring_the_old_table_back(sample):
    sample.document.table_changed.connect(sample.map.redraw)  # As when the map is resized just then.
    sample.open("a,b\n1,1\n1,1\n1,1\n")
    assert (sample.document.fit, sample.map.picture) == (None, None)
