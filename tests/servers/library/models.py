from django.db import models


class Shelf(models.Model):
    name = models.CharField(max_length=50)

    def __str__(self) -> str:
        return self.name


class Genre(models.Model):
    name = models.CharField(max_length=50)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class Book(models.Model):
    title = models.CharField(max_length=50)
    shelf = models.ForeignKey(Shelf, models.CASCADE)
    genre = models.ForeignKey(Genre, models.CASCADE)
    bought = models.DateField(null=True)
    lost = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.title
