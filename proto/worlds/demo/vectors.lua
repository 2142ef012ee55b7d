-- Vectors, as lists of three numbers.
local vectors = {}

-- a + b * share
function vectors.add(a, b, share)
  share = share or 1
  return {a[1] + b[1] * share, a[2] + b[2] * share, a[3] + b[3] * share}
end

function vectors.scale(a, factor)
  return {a[1] * factor, a[2] * factor, a[3] * factor}
end

function vectors.cross(a, b)
  return {a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1]}
end

function vectors.length(a)
  return math.sqrt(a[1] * a[1] + a[2] * a[2] + a[3] * a[3])
end

-- Zero stays as it is.
function vectors.unit(a)
  local length = vectors.length(a)
  return length > 0 and vectors.scale(a, 1 / length) or a
end

-- A frame's vector in the axes of something that has this orientation there.
function vectors.to_local(orientation, a)
  local axis = {-orientation.x, -orientation.y, -orientation.z}
  local twice = vectors.scale(vectors.cross(axis, a), 2)
  return vectors.add(vectors.add(a, twice, orientation.w), vectors.cross(axis, twice))
end

return vectors
