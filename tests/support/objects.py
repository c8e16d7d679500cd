"""Looks into a test's bucket, behind the product's back."""

from minio import Minio


def minio_of(env):
    return Minio(
        env["GARAGE_ENDPOINT"].removeprefix("http://"),
        access_key=env["GARAGE_ACCESS_KEY"],
        secret_key=env["GARAGE_SECRET_KEY"],
        secure=False,
        region="garage",
    )


def objects_of(env):
    return {each.object_name for each in minio_of(env).list_objects(env["GARAGE_BUCKET"], recursive=True)}
