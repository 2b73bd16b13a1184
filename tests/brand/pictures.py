from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image


def picture(size=(300, 150), colour="teal"):
    made = BytesIO()
    Image.new("RGB", size, colour).save(made, "PNG")
    return SimpleUploadedFile("picture.png", made.getvalue())
