"""Looking through everything that is stored."""

from django.apps import apps


def tables_with(word):
    models = apps.get_app_config("governance").get_models()
    return [model.__name__ for model in models if word.lower() in str(list(model.objects.values())).lower()]
