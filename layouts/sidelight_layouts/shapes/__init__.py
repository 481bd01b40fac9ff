"""One module for each shape of view, with `draw(canvas, view)`. A board loads one at a time."""
