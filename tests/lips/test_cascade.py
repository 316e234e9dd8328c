import cv2
import numpy as np
import pytest
from skimage import data
from skimage.feature import Cascade

from radarspeech.lips.cascade import detect_faces


@pytest.mark.parametrize("scale", [0.3, 0.45, 0.7])
def test_a_face_is_found_where_scikit_images_detector_finds_it(scale):
    grey = cv2.cvtColor(data.astronaut()[:260, 100:360], cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    boxes = Cascade(data.lbp_frontal_face_cascade_filename()).detect_multi_scale(
        grey, 1.2, 1, (24, 24), (90, 90)
    )
    box = max(boxes, key=lambda box: box["width"])
    middle, width = detect_faces(grey, widest=90)[0]
    assert width == pytest.approx(box["width"], rel=0.2)
    assert abs(middle - complex(box["c"], box["r"]) - (1 + 1j) * box["width"] / 2) < 0.15 * width


@pytest.mark.parametrize("shape", [(23, 100), (24, 24), (60, 80)])
def test_a_blank_picture_has_no_face(shape):
    assert detect_faces(np.full(shape, 90, np.uint8), widest=100) == []
