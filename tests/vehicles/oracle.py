"""Plain scalar forms of the rules, written apart from the product's."""

import math


def roll(wheelbase, links, angles, steer, distance, steps):
    """Runge-Kutta on the position and every heading, from the origin. Returns them in a list."""

    def rates(values):
        speed, yaw_rate = 1.0, math.tan(steer) / wheelbase
        found = [math.cos(values[2]), math.sin(values[2]), yaw_rate]
        for unit, (hitch, length) in enumerate(links):
            angle = values[2 + unit] - values[3 + unit]
            speed, yaw_rate = (
                speed * math.cos(angle) + hitch * yaw_rate * math.sin(angle),
                (speed * math.sin(angle) - hitch * yaw_rate * math.cos(angle)) / length,
            )
            found.append(yaw_rate)
        return found

    def ahead(values, slopes, reach):
        return [value + reach * slope for value, slope in zip(values, slopes, strict=True)]

    values, step = [0.0, 0.0, 0.0], distance / steps
    for angle in angles:
        values.append(values[-1] - angle)
    for _ in range(steps):
        first = rates(values)
        second = rates(ahead(values, first, step / 2))
        third = rates(ahead(values, second, step / 2))
        fourth = rates(ahead(values, third, step))
        for slopes, weight in ((first, 1), (second, 2), (third, 2), (fourth, 1)):
            values = ahead(values, slopes, weight * step / 6)
    return values


class TutorialCar:
    """The tutorial's frame loop, in its own pixels and degrees, on a field without edges."""

    def __init__(self, trailers):
        self.units = [[-65.0 * unit, 0.0, 0.0] for unit in range(trailers + 1)]  # x, y, heading
        self.wheel = self.speed = 0.0

    def frame(self, held):
        if "left" in held:
            self.wheel += 3 if self.wheel < 35 else 0
        elif "right" in held:
            self.wheel -= 3 if self.wheel > -35 else 0
        if "up" in held:
            self.speed += 0.5 if self.speed < 8 else 0
        elif "down" in held:
            self.speed -= 0.5 if self.speed > -8 else 0
        else:
            self.speed -= max(-0.5, min(self.speed, 0.5))
        car = self.units[0]
        car[2] += self.wheel * self.speed / 40
        car[0] += self.speed * math.cos(math.radians(car[2]))
        car[1] += self.speed * math.sin(math.radians(car[2]))
        for ahead, trailer in zip(self.units, self.units[1:], strict=False):
            if self.speed != 0:
                self._tow(ahead, trailer, "down" in held)

    def _tow(self, ahead, trailer, down):
        x = ahead[0] - 15 * math.cos(math.radians(ahead[2]))
        y = ahead[1] - 15 * math.sin(math.radians(ahead[2]))
        aim = math.degrees(math.atan2(y - trailer[1], x - trailer[0]))
        difference = math.remainder(ahead[2] - aim, 360)
        if self.speed < 0:
            sign = math.copysign(1, difference)
            if abs(difference) >= 55:
                aim = ahead[2] - 55 * sign
                self.speed *= 0.8
            if abs(difference) >= 27.5:
                ahead[2] += sign * self.speed / 8 * 3
        if abs(self.speed) < 0.5 and not down:
            self.speed = 0.0
        trailer[:] = x - 50 * math.cos(math.radians(aim)), y - 50 * math.sin(math.radians(aim)), aim
