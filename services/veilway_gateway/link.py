"""The steps that set a device's link up."""

from fastapi import APIRouter
from veilway_platform.link.steps import STEPS

from veilway_gateway import jobs

router = APIRouter(tags=["link"])

for _step in STEPS:
    jobs.add_step(router, _step)
