"""From video frames to the size and the look of the mouth.

    the head:  cascade -> search -> alignment -> template -> following
    its lips:  visibility -> steadying -> segmentation -> confidence -> measuring -> tracker -> features

Points are complex numbers, x + iy with y downwards. Places on a face are in *mouth widths*: 0 is the
middle of the resting mouth, whose corners are near -0.5 and 0.5, and the eyes are near -1.3i.
"""
