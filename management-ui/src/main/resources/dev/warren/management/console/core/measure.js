// SVG neither wraps text nor sizes a shape to it.
import { visible } from './format.js';

const ruler = document.createElement('canvas').getContext('2d');

/** In pixels, at a size such as "500 12px" in one of the theme's font families. */
export function widthOf(text, size, family = '--sans') {
  ruler.font = `${size} ${getComputedStyle(document.documentElement).getPropertyValue(family)}`;
  return Math.ceil(ruler.measureText(text).width);
}

/** The whole name, in lines that end at a separator where there is one. */
export const wrapped = (name) => visible(name).match(/.{1,36}$|.{12,35}[._/: -]|.{1,36}/gsu) ?? [''];
