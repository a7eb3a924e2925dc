"""Reduce any number of rows to their mean and a small square root of their scatter matrix."""

from itertools import combinations_with_replacement

import numpy as np

from .arrays import Matrix, Vector

_BLOCK_CELLS = 29_952  # a block and LAPACK's copies of it stay in the processor's cache
_BLOCK_ROWS = 9_984  # on longer vectors BLAS starts threads, which cost more than they save
_BLOCK_ASPECT = 32  # rows for each column, at least, so that a block shrinks a lot
_GRAM_SCHMIDT_MAX_COLUMNS, _GRAM_SCHMIDT_MIN_ROWS = 4, 4096  # where it is faster than LAPACK
_CHOLESKY_MIN_ROWS, _CHOLESKY_MAX_COLUMNS = 50_000, 32
_PILOT_ROWS = 1_000
_MIN_GRAM_EIGENVALUE = 0.05  # of the rotated columns' correlation matrix


def compute_mean_and_root(points: Matrix) -> tuple[Vector, Matrix]:
    """Return the (p,) mean and a (min(n, p), p) matrix R with RᵀR = CᵀC, C the centred points.

    R has the singular values and right singular vectors of C, and no product CᵀC is formed.
    Missing or infinite values carry through to the result.
    """
    n, p = points.shape
    is_tall = n >= _CHOLESKY_MIN_ROWS and p <= _CHOLESKY_MAX_COLUMNS
    if is_tall and (result := _decompose_rotated(points)):
        return result
    # Differences from a row are exact at a large offset, and exactly 0 in a constant column.
    origin = points[0]
    size = max(min(_BLOCK_CELLS // p, _BLOCK_ROWS), _BLOCK_ASPECT * p)
    if n <= size:
        mean, root = _reduce_block(points, origin)
        return origin + mean, root

    blocks = [points[start : start + size] for start in range(0, n, size)]
    block_means, roots = zip(*(_reduce_block(block, origin) for block in blocks), strict=True)
    means = np.array(block_means)
    counts = np.array([len(block) for block in blocks])
    mean = counts @ means / n
    # Total scatter = scatter within the blocks + scatter of their means.
    between = np.sqrt(counts)[:, None] * (means - mean)
    return origin + mean, compute_triangular_root(np.vstack([*roots, between]))


def compute_triangular_root(rows: Matrix) -> Matrix:
    """Return the (p, p) factor R of the QR decomposition of (n, p) rows, n >= p."""
    return np.asarray(np.linalg.qr(rows, mode="r"))


def _decompose_rotated(points: Matrix) -> tuple[Vector, Matrix] | None:
    """Return the mean and the root by preconditioned Cholesky QR, or None if that is inaccurate.

    The points are centred and rotated onto the principal axes of a sample. Their columns are then
    nearly uncorrelated, and the Cholesky factor of such columns is as accurate as a QR factor.
    """
    n = len(points)
    with np.errstate(all="ignore"):
        origin, sample_root = compute_mean_and_root(points[:: n // _PILOT_ROWS])
        norms = np.linalg.norm(sample_root, axis=0)
        if not ((norms > 1e-100) & (norms < 1e100)).all():
            return None
        axes = np.linalg.svd(sample_root / norms)[2]
        sums, products = _sum_rotated_products(points, origin, axes / norms)
        sizes = np.sqrt(products.diagonal())
        gram = (products - np.outer(sums, sums) / n) / sizes / sizes[:, None]
    if not np.isfinite(gram).all() or np.linalg.eigvalsh(gram)[0] < _MIN_GRAM_EIGENVALUE:
        return None
    root = np.linalg.cholesky(gram).T * sizes @ axes * norms
    return origin + sums / n @ axes * norms, compute_triangular_root(root)


def _sum_rotated_products(
    points: Matrix, origin: Vector, rotation: Matrix
) -> tuple[Vector, Matrix]:
    """Return the (p,) sums and the (p, p) sums of products of rotation @ (point - origin)."""
    n, p = points.shape
    size = min(_BLOCK_CELLS // p, _BLOCK_ROWS)
    # With the same memory layout as the points, the subtraction is one contiguous loop.
    origins = np.empty_like(points[:size])
    origins[:] = origin
    centred, rotated, ones = np.empty_like(origins), np.empty((p, size)), np.ones(size)
    sums, products = np.zeros(p), np.zeros((p, p))
    pairs = list(combinations_with_replacement(range(p), 2))
    for start in range(0, n, size):
        count = min(size, n - start)
        np.subtract(points[start : start + size], origins[:count], out=centred[:count])
        columns = np.matmul(rotation, centred[:count].T, out=rotated[:, :count])
        sums += columns @ ones[:count]
        if p > _GRAM_SCHMIDT_MAX_COLUMNS:
            products += columns @ columns.T
        else:  # BLAS is slow on a product with so few rows
            for i, j in pairs:
                products[i, j] += columns[i] @ columns[j]
    return sums, np.triu(products) + np.triu(products, 1).T


def _reduce_block(block: Matrix, origin: Vector) -> tuple[Vector, Matrix]:
    """Return one block's mean, measured from the origin, and its root."""
    n, p = block.shape
    if p <= _GRAM_SCHMIDT_MAX_COLUMNS and n >= _GRAM_SCHMIDT_MIN_ROWS:
        mean, columns = _centre_columns(block, origin)
        root = _decompose_gram_schmidt(columns)
        if root is not None:
            return mean, root
    mean, columns = _centre_columns(block, origin)
    return mean, compute_triangular_root(columns.T) if n > p else columns.T


def _centre_columns(block: Matrix, origin: Vector) -> tuple[Vector, Matrix]:
    """Return the (p,) mean from the origin, and a centred (p, n) copy of the block."""
    columns = np.subtract(block.T, origin[:, None], order="C")
    mean = np.einsum("ij->i", columns) / len(block)
    columns -= mean[:, None]
    return mean, columns


def _decompose_gram_schmidt(columns: Matrix) -> Matrix | None:
    """Return R by modified Gram–Schmidt, overwriting the (p, n) columns.

    Its R, unlike its Q, is as accurate as Householder's. It needs sums of squares, so the
    result is None where one of them is out of range.
    """
    root = np.zeros((len(columns), len(columns)))
    for i, column in enumerate(columns):
        square = float(column @ column)
        if not 1e-280 < square < 1e280:
            return None
        root[i, i] = length = square**0.5
        for j in range(i + 1, len(columns)):
            product = float(column @ columns[j])
            root[i, j] = product / length
            columns[j] -= product / square * column
    return root
