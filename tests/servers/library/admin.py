from django.contrib import admin

from .models import Book, Genre, Shelf

admin.site.register(Shelf)
admin.site.register(Genre, search_fields=["name"])
admin.site.register(Book, autocomplete_fields=["genre"], list_filter=["lost"])
